program native
  use tarry
  implicit none
  type(tarry_timer), save :: timer
  type(tarry_totals) :: totals
  integer :: i
  call tarry_set_node(2)
  do i = 1, 3
    call tarry_timer_create(timer, 'handle', group='SOLVER')
    call tarry_timer_start(timer)
    call tarry_start('inner ')
    call tarry_event_add('value', dble(i))
    call tarry_stop('inner')
    call tarry_timer_stop(timer)
    if (i == 2) call tarry_groups_disable('SOLVER')
  end do
  call tarry_pause()
  call tarry_start('paused')
  call tarry_stop('paused')
  call tarry_resume()
  call tarry_metadata('key', 'value')
  call tarry_dump()
  call tarry_timer_totals(timer, totals)
  print '(i0, 1x, i0)', totals%calls, tarry_node()
end program
