! The time of one call, of which the driver takes off that of a bare run.
module loops
  use iso_c_binding
#ifdef F08
  use mpi_f08
#else
  use mpi
#endif
  implicit none
contains
  subroutine exchange(count) bind(c)
    integer(c_long), value :: count
    double precision, save :: values(8) = 0
    integer(c_long) :: done
    integer :: error
    do done = 1, count, 2
      call MPI_Send(values, 8, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, error)
      call MPI_Recv(values, 8, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    end do
  end subroutine exchange
end module loops

program mpi_calls
  use loops
  implicit none
  interface
    subroutine measure_messages(loop) bind(c)
      import c_funptr
      type(c_funptr), value :: loop
    end subroutine measure_messages
  end interface
  integer :: error
  call MPI_Init(error)
  call measure_messages(c_funloc(exchange))
  call MPI_Finalize(error)
end program mpi_calls
