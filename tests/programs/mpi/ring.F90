program ring
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#if defined(HEADER)
  include 'mpif.h'
#endif
#if defined(F08)
  type(MPI_Request) :: requests(2)
#else
  integer :: requests(2)
#endif
  integer :: rank, round, error, counts(2) = [1, 2], places(2) = [0, 1]
  integer, asynchronous :: out(10) = 0, in(20)
  integer(MPI_ADDRESS_KIND) :: value
  logical :: found

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do round = 1, 4
    call MPI_Irecv(in, 20, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, requests(1), error)
    call MPI_Isend(out, 3 + rank, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  end do
  out(1) = rank + 1
  call MPI_Allgatherv(out, rank + 1, MPI_INTEGER, in, counts, places, MPI_INTEGER, MPI_COMM_WORLD, error)
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, found, error)
  call MPI_Finalize(error)
  if (rank == 0 .and. found) print '(i0)', in(1) + in(2)
end program ring
