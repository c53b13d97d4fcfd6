! Automatic arrays, recursion and OpenMP.
module shapes
  use iso_c_binding
  implicit none
  interface
    subroutine compare_here() bind(c)
    end subroutine
    subroutine compare_throughout(action) bind(c)
      import
      type(c_funptr), value :: action
    end subroutine
  end interface
  real, volatile :: total = 0
contains
  recursive subroutine descend(depth)
    integer, intent(in) :: depth
    real :: room(depth + 1)
    room = total
    if (depth > 0) call descend(depth - 1)
    call compare_here()
    total = sum(room)
  end subroutine

  subroutine all_shapes() bind(c)
    call descend(10)
  end subroutine
end module

program main
  use shapes
  !$omp parallel num_threads(3)
  call compare_throughout(c_funloc(all_shapes))
  !$omp end parallel
end program
