/* Regions: an application that blurs images with a library, which has a plain and a "SIMD" back end.
 *
 *     tarry run --trace ./regions && tarry tree */
#include <stdio.h>
#include <tarry.h>

enum { SIDE = 512, IMAGES = 20 };

static float image[SIDE][SIDE], blurred[SIDE][SIDE];

static void blur_rows(void)
{
    TARRY_REGION("blur_rows", TARRY_KIND_FUNCTION | TARRY_IN_LIBRARY, NULL);
    for (int y = 0; y < SIDE; y++)
        for (int x = 1; x < SIDE - 1; x++)
            blurred[y][x] = (image[y][x - 1] + image[y][x] + image[y][x + 1]) / 3;
}

/* Like many back ends, it turns some inputs down. */
static int simd_blur(int number)
{
    if (number % 5 == 0)
        return -1;
    for (int y = 1; y < SIDE - 1; y++)
        for (int x = 0; x < SIDE; x++)
            image[y][x] = (blurred[y - 1][x] + blurred[y][x] + blurred[y + 1][x]) / 3;
    return 0;
}

static void blur(int number)
{
    TARRY_REGION("blur", TARRY_KIND_FUNCTION | TARRY_IN_LIBRARY, NULL);
    TARRY_ARGUMENT(int, "image", number);
    blur_rows();
    if (TARRY_CALL_AS("simd_blur", TARRY_IN_LIBRARY, "SIMD", simd_blur(number), TARRY_RESULT < 0) < 0)
        TARRY_MARKER("columns left sharp");
}

static double process(int number)
{
    TARRY_FUNCTION();

    TARRY_BLOCK("load");
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            image[y][x] = (float)((x * y + number) % 256);

    TARRY_NEXT("filter");
    blur(number);

    TARRY_NEXT("measure");
    double sum = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            sum += image[y][x];
    return sum / SIDE / SIDE;
}

int main(void)
{
    double brightness = 0;
    for (int number = 0; number < IMAGES; number++)
        brightness += process(number) / IMAGES;
    printf("mean brightness %.1f\n", brightness);
    tarry_tree_print(stdout);
    return 0;
}
