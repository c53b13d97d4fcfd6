! Calls that some bindings make without the C function, and an array section.
program queries
#ifdef F08
  use mpi_f08
#else
  use mpi
#endif
  implicit none
#ifdef F08
  type(MPI_Info) :: info
#else
  integer :: info
#endif
  integer :: error, round, values(20) = 0
  character(len=8) :: text
  logical :: found

  call MPI_Init(error)
  call MPI_Info_create(info, error)
  call MPI_Info_set(info, 'key', 'value', error)
  do round = 1, 3
    call MPI_Info_get(info, 'key', len(text), text, found, error)
    call MPI_Sendrecv(values(1:10:2), 5, MPI_INTEGER, 0, 0, values(11:20:2), 5, MPI_INTEGER, 0, 0, &
                      MPI_COMM_SELF, MPI_STATUS_IGNORE, error)
  end do
  call MPI_Finalize(error)
  if (found) print '(a)', trim(text)
end program queries
