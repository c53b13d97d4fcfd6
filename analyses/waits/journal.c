#include "analyses/waits/journal.h"

#include "reader/support/problems.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { BLOCK_BYTES = JOURNAL_BLOCK * sizeof(uint64_t) };

struct journal journal_open(void)
{
    return (struct journal){.words = g_new(uint64_t, JOURNAL_BLOCK), .file = -1};
}

static void create_file(struct journal *journal)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "tarry-waits-XXXXXX", NULL);
    journal->file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (journal->file < 0)
        journal->error = errno;
    else
        unlink(path);
}

void journal_spill(struct journal *journal)
{
    journal->count = 0;
    if (journal->file < 0 && !journal->error)
        create_file(journal);
    if (journal->error)
        return;
    ssize_t written = write(journal->file, journal->words, BLOCK_BYTES);
    if (written != BLOCK_BYTES)
        journal->error = written < 0 ? errno : ENOSPC;
    journal->spilled++;
}

bool journal_refill(struct journal *journal)
{
    if (!journal->spilled || journal->error)
        return false;
    ssize_t length =
        pread(journal->file, journal->words, BLOCK_BYTES, (off_t)(--journal->spilled * BLOCK_BYTES));
    if (length == BLOCK_BYTES)
        journal->count = JOURNAL_BLOCK;
    else
        journal->error = length < 0 ? errno : EIO;
    return !journal->error;
}

bool journal_close(struct journal *journal, GError **error)
{
    g_free(journal->words);
    if (journal->file >= 0)
        close(journal->file);
    return !journal->error || read_fail(error, "cannot keep a temporary file in %s: %s; set TMPDIR",
                                        g_get_tmp_dir(), g_strerror(journal->error));
}
