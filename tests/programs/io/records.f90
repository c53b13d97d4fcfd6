program records
  implicit none
  real(8) :: values(50000) = 1
  integer :: unit
  open (newunit=unit, file='data', form='unformatted')
  write (unit) values
  close (unit)
  open (newunit=unit, file='data', form='unformatted')
  read (unit) values
  close (unit)
end program
