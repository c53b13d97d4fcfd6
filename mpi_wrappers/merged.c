#include "mpi_wrappers/merged.h"

#include "base/draft.h"
#include "format/tau/xml.h"
#include "mpi_wrappers/library.h"
#include "profiler/profiler.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Rank 0 asks the ranks in turn, so that it holds one image at a time and nothing queues up. */

enum { LARGEST_PIECE = 1 << 30 };

static bool pass(MPI_Comm comm, int peer, bool sends, void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += LARGEST_PIECE) {
        int piece = size - done < LARGEST_PIECE ? (int)(size - done) : LARGEST_PIECE;
        char *start = (char *)bytes + done;
        if ((sends ? mpi_library.Send(start, piece, mpi_library.byte, peer, 0, comm)
                   : mpi_library.Recv(start, piece, mpi_library.byte, peer, 0, comm, MPI_STATUS_IGNORE)) !=
            MPI_SUCCESS)
            return false;
    }
    return true;
}

static void give_image(MPI_Comm comm)
{
    size_t size = 0;
    void *image = profiler_copy_image(&size);
    size = image ? size : 0;
    bool is_wanted;
    if (pass(comm, 0, false, &is_wanted, sizeof is_wanted) && pass(comm, 0, true, &size, sizeof size) &&
        pass(comm, 0, false, &is_wanted, sizeof is_wanted) && is_wanted)
        pass(comm, 0, true, image, size);
    free(image);
}

/* From malloc; NULL if it could not be had. */
static void *fetch_image(MPI_Comm comm, int rank, size_t *size)
{
    bool is_wanted = true;
    if (!pass(comm, rank, true, &is_wanted, sizeof is_wanted) || !pass(comm, rank, false, size, sizeof *size))
        return NULL;
    void *image = *size ? malloc(*size) : NULL;
    is_wanted = image != NULL;
    if (pass(comm, rank, true, &is_wanted, sizeof is_wanted) && image &&
        pass(comm, rank, false, image, *size))
        return image;
    free(image);
    return NULL;
}

/* Every rank is served, even if there is no file to write to. Returns how many are not in it. */
static int add_images(struct tau_xml *xml, MPI_Comm comm, int ranks)
{
    struct profile profile = {0};
    int missing = 0;
    for (int rank = 0; rank < ranks; rank++) {
        size_t size = 0;
        void *image = rank ? fetch_image(comm, rank, &size) : profiler_copy_image(&size);
        RTS_OWN_WORK;
        if (image && !profile_decode(&profile, image, size))
            tau_xml_add(xml, &profile);
        else
            missing++;
        free(image);
    }
    profile_free(&profile);
    return missing;
}

static int finish_file(struct tau_xml *xml, struct draft *draft)
{
    RTS_OWN_WORK;
    return draft_finish(draft, tau_xml_end(xml));
}

static int begin_file(struct draft *draft, const char *path)
{
    RTS_OWN_WORK;
    return draft_begin(draft, path);
}

static void write_profile(MPI_Comm comm, int ranks)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" TAU_XML_NAME, profiler_folder());
    struct draft draft;
    int error = begin_file(&draft, path);
    struct tau_xml *xml = error ? NULL : tau_xml_begin(draft.stream);
    int missing = add_images(xml, comm, ranks);
    if (!error)
        error = finish_file(xml, &draft);
    if (error)
        rts_warn("cannot write %s: %s", path, strerror(error));
    else if (missing)
        rts_warn("%s lacks %d of %d ranks: memory ran out", path, missing, ranks);
}

void merged_profile_gather(int rank, int size)
{
    MPI_Comm comm; /* not a duplicate, which would run the program's attribute callbacks */
    if (!rts_settings.profile || rts_settings.profile_format != TEXT_MERGED ||
        mpi_library.Comm_split(mpi_library.world, 0, rank, &comm) != MPI_SUCCESS)
        return;
    mpi_library.Comm_set_errhandler(comm, mpi_library.errors_return);
    if (rank)
        give_image(comm);
    else
        write_profile(comm, size);
    mpi_library.Comm_free(&comm);
    profiler_text_is_merged();
}
