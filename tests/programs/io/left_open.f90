program left_open
  open (10, file='data')
  write (10, '(a)') 'converged=12'
end program
