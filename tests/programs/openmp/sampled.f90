! Two threads compute; then one sleeps, while the other may spin in the runtime.
module physics
contains
  subroutine relax(total)
    real(8) :: total
    integer :: i
    !$omp parallel do num_threads(2) reduction(+:total)
    do i = 1, 100000000
      total = total + 1d0/i
    end do
  end subroutine
end module

program sampled
  use physics
  real(8) :: total = 0
  call relax(total)
  call execute_command_line('sleep 0.3')
  print *, total
end program
