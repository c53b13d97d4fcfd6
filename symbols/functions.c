#include "symbols/functions.h"

#include <dwarf.h>
#include <string.h>

/* Of several names for one function, "malloc" is better than "__libc_malloc", and one that other
 * files can see is better than a local one. */
static uint32_t rank_of_alias(const char *name, const GElf_Sym *symbol)
{
    uint32_t rank = name[0] != '_' ? 2 : name[1] != '_';
    rank = 2 * rank + (GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
    return rank << 16 | (UINT16_MAX - (uint32_t)strnlen(name, UINT16_MAX));
}

static bool read_table(struct ranges *functions, Elf *elf, const char *section)
{
    GElf_Shdr header;
    Elf_Data *table = elf_files_section(elf, section, &header);
    GElf_Sym symbol;
    for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF)
            continue;
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (!name || !name[0])
            continue;
        uint64_t end = symbol.st_value + (symbol.st_size ? symbol.st_size : 1);
        struct function function = {{symbol.st_value, end, rank_of_alias(name, &symbol), 0}, name, NULL};
        ranges_add(functions, &function);
    }
    return functions->count > 0;
}

struct ranges functions_read(const struct elf_files *files)
{
    struct ranges functions = {.item_size = sizeof(struct function)};
    if (!read_table(&functions, files->debug, ".symtab") && !read_table(&functions, files->code, ".symtab"))
        read_table(&functions, files->code, ".dynsym");
    ranges_sort(&functions);
    return functions;
}

/* .eh_frame_hdr in the one encoding that linkers write. Offsets are from the section's start. */
struct unwind_index {
    uint8_t version, frames_encoding, count_encoding, entry_encoding;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t function, description;
    } entries[];
};

bool functions_find_start(Elf *code, uint64_t address, uint64_t *start)
{
    GElf_Shdr header;
    Elf_Data *data = elf_files_section(code, ".eh_frame_hdr", &header);
    if (!data || data->d_size < sizeof(struct unwind_index) || (uintptr_t)data->d_buf % sizeof(int32_t))
        return false;
    const struct unwind_index *index = data->d_buf;
    if (index->version != 1 || index->frames_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) ||
        index->count_encoding != DW_EH_PE_udata4 ||
        index->entry_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
        index->count > (data->d_size - sizeof *index) / sizeof index->entries[0])
        return false;
    size_t low = 0, high = index->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (header.sh_addr + index->entries[middle].function <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low)
        *start = header.sh_addr + index->entries[low - 1].function;
    return low > 0;
}
