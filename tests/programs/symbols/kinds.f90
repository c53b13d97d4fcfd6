module physics
contains
  subroutine step()
  end subroutine
end module

subroutine solve()
end subroutine

program climate
  use physics
  call step()
  call solve()
  call inner()
contains
  subroutine inner()
  end subroutine
end program
