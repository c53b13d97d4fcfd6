/* resolve PATH BUILD_ID: answers lines such as "at 1234" or "demangle TEXT" from the plugin. */
#include "symbols/symbols.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    const uint64_t bias = 0x7f0000000000;
    const struct profile_module loaded = {argv[1], argc > 2 ? argv[2] : "", bias, bias, UINT64_MAX};
    const struct profile_module *module = argc > 1 ? &loaded : NULL;
    struct symbols *symbols = tarry_symbols.open();
    char question[16], subject[1024];
    while (scanf("%15s %1023s", question, subject) == 2) {
        uint64_t address = (module ? bias : 0) + strtoull(subject, NULL, 16);
        struct symbol symbol = {.function = "", .file = ""};
        if (strcmp(question, "at") == 0)
            symbol = tarry_symbols.at(symbols, module, address);
        else if (strcmp(question, "sample") == 0)
            symbol = tarry_symbols.sample(symbols, module, address);
        else if (strcmp(question, "function") == 0)
            symbol = tarry_symbols.function(symbols, module, address);
        else if (strcmp(question, "timer") == 0)
            symbol.function = tarry_symbols.timer_name(symbols, module, address);
        else
            symbol.function = tarry_symbols.demangle(symbols, subject);
        printf("%s\t%s\t%d\n", symbol.function, symbol.file, symbol.line);
    }
    tarry_symbols.close(symbols);
    return 0;
}
