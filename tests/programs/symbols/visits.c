/* visits FOLDER [LIBRARY FUNCTION MILLISECONDS]...: loads each library from the folder, leaves the folder,
 * calls the function, and unloads the library. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int home = open(".", O_RDONLY);
    for (int i = 2; i + 2 < argc; i += 3) {
        void *library = home >= 0 && chdir(argv[1]) == 0 ? dlopen(argv[i], RTLD_NOW) : NULL;
        if (!library || fchdir(home) != 0)
            return 1;
        ((void (*)(double))dlsym(library, argv[i + 1]))(strtod(argv[i + 2], NULL));
        dlclose(library);
    }
    return 0;
}
