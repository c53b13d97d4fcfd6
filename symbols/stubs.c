#include "symbols/stubs.h"

#include "base/macros.h"

#include <string.h>

/* These return the address of the slot through which the stub jumps, or 0. `at` is within the section. */

static uint64_t slot_on_x86_64(const Elf_Data *section, const GElf_Shdr *header, size_t at)
{
    static const unsigned char jump[] = {0xff, 0x25}; /* jmp *distance(%rip) */
    size_t size = header->sh_entsize == 8 ? 8 : 16, first = at / size * size;
    const unsigned char *bytes = section->d_buf;
    int32_t distance;
    const unsigned char *found = first + size <= section->d_size
                                     ? memmem(bytes + first, size - sizeof distance, jump, sizeof jump)
                                     : NULL;
    if (!found)
        return 0;
    memcpy(&distance, found + sizeof jump, sizeof distance);
    return header->sh_addr + (uint64_t)(found - bytes) + sizeof jump + sizeof distance + (uint64_t)distance;
}

/* A stub begins with "adrp x16, page" and "ldr x17, [x16, offset]", perhaps after "bti c". */
static uint64_t slot_on_aarch64(const Elf_Data *section, const GElf_Shdr *header, size_t at)
{
    const uint32_t *words = section->d_buf, landing = 0xd503245f;
    size_t count = (uintptr_t)words % 4 ? 0 : section->d_size / 4;
    for (size_t i = at / 4 < count ? at / 4 + 1 + (words[at / 4] == landing) : 0; i-- > 0;) {
        if (i + 1 >= count || (words[i] & 0x9f00001f) != 0x90000010 ||
            (words[i + 1] & 0xffc003ff) != 0xf9400211)
            continue;
        uint64_t pages = (words[i] >> 5 & 0x7ffff) << 2 | (words[i] >> 29 & 3), sign = 1 << 20;
        uint64_t page = (header->sh_addr + 4 * i) / 4096 + (pages ^ sign) - sign;
        return page * 4096 + (uint64_t)(words[i + 1] >> 10 & 0xfff) * 8;
    }
    return 0;
}

static uint64_t slot_of(Elf *code, uint64_t address)
{
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    GElf_Ehdr file;
    GElf_Shdr header;
    for (size_t i = 0; i < COUNT_OF(names) && gelf_getehdr(code, &file); i++) {
        const Elf_Data *section = elf_files_section(code, names[i], &header);
        if (!section || !section->d_buf || address - header.sh_addr >= section->d_size)
            continue;
        return file.e_machine == EM_X86_64    ? slot_on_x86_64(section, &header, address - header.sh_addr)
               : file.e_machine == EM_AARCH64 ? slot_on_aarch64(section, &header, address - header.sh_addr)
                                              : 0;
    }
    return 0;
}

static bool find_relocation(Elf *code, const char *section, uint64_t slot, GElf_Rela *relocation)
{
    GElf_Shdr header;
    Elf_Data *table = elf_files_section(code, section, &header);
    for (int i = 0; table && gelf_getrela(table, i, relocation); i++)
        if (relocation->r_offset == slot)
            return true;
    return false;
}

bool stubs_find_target(Elf *code, uint64_t address, struct stub_target *target)
{
    uint64_t slot = slot_of(code, address);
    GElf_Rela relocation;
    if (!slot || !(find_relocation(code, ".rela.plt", slot, &relocation) ||
                   find_relocation(code, ".rela.dyn", slot, &relocation)))
        return false;
    *target = (struct stub_target){.resolver = (uint64_t)relocation.r_addend};
    int number = (int)GELF_R_SYM(relocation.r_info);
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *symbols = number ? elf_files_section(code, ".dynsym", &header) : NULL;
    if (symbols && gelf_getsym(symbols, number, &symbol))
        target->symbol = elf_strptr(code, header.sh_link, symbol.st_name);
    return !number || target->symbol;
}
