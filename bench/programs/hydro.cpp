// A call-heavy code in the manner of explicit hydrodynamics on a hexahedral mesh: each element calls
// some twenty small functions in each step.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Mesh {

    std::vector<double> position[3], velocity[3], force[3], energy;
    std::vector<int> corners;
};

typedef double Corners[8][3];

static const int faces[6][4] = {{0, 3, 2, 1}, {4, 5, 6, 7}, {0, 1, 5, 4},
                                {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}};

static void gather(const std::vector<double> (&field)[3], const int *nodes, Corners result)
{
    for (int corner = 0; corner < 8; corner++)
        for (int axis = 0; axis < 3; axis++)
            result[corner][axis] = field[axis][nodes[corner]];
}

static void face_normal(const Corners at, const int *face, double *normal)
{
    double first[3], second[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = at[face[2]][axis] - at[face[0]][axis];
        second[axis] = at[face[3]][axis] - at[face[1]][axis];
    }
    for (int axis = 0; axis < 3; axis++)
        normal[axis] = 0.5 * (first[(axis + 1) % 3] * second[(axis + 2) % 3] -
                              first[(axis + 2) % 3] * second[(axis + 1) % 3]);
}

static void corner_normals(const Corners at, Corners normals)
{
    for (const int *face : faces) {
        double normal[3];
        face_normal(at, face, normal);
        for (int corner = 0; corner < 4; corner++)
            for (int axis = 0; axis < 3; axis++)
                normals[face[corner]][axis] += normal[axis] / 4;
    }
}

static double contract(const Corners a, const Corners b)
{
    double sum = 0;
    for (int corner = 0; corner < 8; corner++)
        for (int axis = 0; axis < 3; axis++)
            sum += a[corner][axis] * b[corner][axis];
    return sum;
}

static double pressure_of(double energy, double volume)
{
    return 0.4 * energy / volume;
}

static double viscosity_of(double pressure, double volume, double growth)
{
    double speed = std::sqrt(1.4 * std::fabs(pressure) * volume), jump = growth / std::cbrt(volume * volume);
    return growth < 0 ? (2 * jump * jump - 0.25 * speed * jump) / volume : 0;
}

static void damp_hourglass(const Corners velocity, int mode, Corners force)
{
    static const double shapes[4][8] = {{1, 1, -1, -1, -1, -1, 1, 1},
                                        {1, -1, -1, 1, -1, 1, 1, -1},
                                        {1, -1, 1, -1, 1, -1, 1, -1},
                                        {-1, 1, -1, 1, 1, -1, 1, -1}};
    for (int axis = 0; axis < 3; axis++) {
        double amplitude = 0;
        for (int corner = 0; corner < 8; corner++)
            amplitude += shapes[mode][corner] * velocity[corner][axis];
        for (int corner = 0; corner < 8; corner++)
            force[corner][axis] -= 0.01 * amplitude * shapes[mode][corner];
    }
}

static void scatter(Mesh &mesh, const int *nodes, const Corners force)
{
    for (int corner = 0; corner < 8; corner++)
        for (int axis = 0; axis < 3; axis++)
            mesh.force[axis][nodes[corner]] += force[corner][axis];
}

static void update_element(Mesh &mesh, size_t element, double step)
{
    const int *nodes = &mesh.corners[8 * element];
    Corners at, velocity, force = {};
    gather(mesh.position, nodes, at);
    gather(mesh.velocity, nodes, velocity);
    corner_normals(at, force);
    double volume = contract(at, force) / 3, growth = contract(velocity, force);
    double pressure = pressure_of(mesh.energy[element], volume);
    pressure += viscosity_of(pressure, volume, growth);
    mesh.energy[element] -= pressure * growth * step;
    for (double *corner : force)
        for (int axis = 0; axis < 3; axis++)
            corner[axis] *= pressure;
    for (int mode = 0; mode < 4; mode++)
        damp_hourglass(velocity, mode, force);
    scatter(mesh, nodes, force);
}

static void move_nodes(Mesh &mesh, double step)
{
    for (int axis = 0; axis < 3; axis++) {
        for (size_t node = 0; node < mesh.force[axis].size(); node++) {
            mesh.velocity[axis][node] += mesh.force[axis][node] * step;
            mesh.position[axis][node] += mesh.velocity[axis][node] * step;
            mesh.force[axis][node] = 0;
        }
    }
}

static Mesh make_mesh(int side)
{
    Mesh mesh;
    int row = side + 1, layer = row * row;
    for (int node = 0; node < row * layer; node++) {
        const int place[3] = {node % row, node / row % row, node / layer};
        for (int axis = 0; axis < 3; axis++) {
            mesh.position[axis].push_back(place[axis]);
            mesh.velocity[axis].push_back(0);
            mesh.force[axis].push_back(0);
        }
        if (place[0] == side || place[1] == side || place[2] == side)
            continue;
        for (int offset : {0, 1, row + 1, row, layer, layer + 1, layer + row + 1, layer + row})
            mesh.corners.push_back(node + offset);
        mesh.energy.push_back(1 + 1.0 / (1 + place[0] + place[1] + place[2]));
    }
    return mesh;
}

int main(int argc, char **argv)
{
    Mesh mesh = make_mesh(30);
    for (int step = argc > 1 ? atoi(argv[1]) : 50; step > 0; step--) {
        for (size_t element = 0; element < mesh.energy.size(); element++)
            update_element(mesh, element, 0.001);
        move_nodes(mesh, 0.001);
    }
    printf("%.9g\n", mesh.energy[0]);
}
