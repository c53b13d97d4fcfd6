/* TAU_PROFILE_FORMAT=merged: the only messages that Tarry ever sends. */
#ifndef TARRY_MPI_WRAPPERS_MERGED_H
#define TARRY_MPI_WRAPPERS_MERGED_H

/* Does nothing in another format. All ranks call it, and rank 0 writes tauprofile.xml. */
void merged_profile_gather(int rank, int size);

#endif
