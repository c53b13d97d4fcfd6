// Once a program has registered tables for generated code, libgcc takes a lock for each frame of an
// exception.
#include <cstdint>
#include <ctime>

extern "C" void __register_frame(void *);

int main()
{
    static char code[1];
    static struct {
        uint32_t common_size = 12, id = 0;
        uint8_t common[8] = {1, 0, 1, 0x78, 16};
        uint32_t size = 20, back = 20;
        void *start = code;
        uint64_t code_size = sizeof code, end = 0;
    } tables;
    __register_frame(&tables);
    while (clock() < CLOCKS_PER_SEC)
        for (int i = 0; i < 1000; i++)
            try {
                throw i;
            } catch (int) {
                continue;
            }
}
