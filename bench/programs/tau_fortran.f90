! The loops that tau_fortran_main.c times.
subroutine literal(count) bind(c)
  use, intrinsic :: iso_c_binding
  integer(c_long), value :: count
  integer(c_long) :: i
  do i = 1, count
    call TAU_START('solve')
    call TAU_STOP('solve')
  end do
end subroutine

subroutine padded(count) bind(c)
  use, intrinsic :: iso_c_binding
  integer(c_long), value :: count
  integer(c_long) :: i
  character(64), save :: name = 'compute_fluxes'
  do i = 1, count
    call TAU_START(name)
    call TAU_STOP(name)
  end do
end subroutine

subroutine handle(count) bind(c)
  use, intrinsic :: iso_c_binding
  integer(c_long), value :: count
  integer(c_long) :: i
  integer, save :: timer(2) = 0
  do i = 1, count
    call TAU_PROFILE_TIMER(timer, 'handle')
    call TAU_PROFILE_START(timer)
    call TAU_PROFILE_STOP(timer)
  end do
end subroutine
