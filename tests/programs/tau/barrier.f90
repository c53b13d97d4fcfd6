module work
contains
  subroutine smooth(error)
    use mpi
    integer :: error
    call MPI_Barrier(MPI_COMM_WORLD, error)
  end subroutine
  subroutine helper()
  end subroutine
end module

program barrier
  use mpi
  use work
  integer :: error
  call MPI_Init(error)
  call smooth(error)
  call helper()
  call MPI_Finalize(error)
end program
