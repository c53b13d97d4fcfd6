#include <fstream>
#include <string>

int main()
{
    {
        std::ofstream out("data");
        for (int i = 0; i < 1000; i++)
            out << std::string(i % 100 ? 19 : 20019, 'x') << '\n';
    }
    std::ifstream in("data");
    int lines = 0;
    for (std::string line; std::getline(in, line);)
        lines++;
    return lines != 1000;
}
