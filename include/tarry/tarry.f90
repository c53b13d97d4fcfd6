! Tarry's native API for Fortran; tarry.h has the contracts. Names lose their outer blanks.
!
! The module holds only interfaces, so there is no object to link but the library. The installed
! tarry.mod is gfortran's; for another compiler, compile this file with the program.
module tarry
  use, intrinsic :: iso_c_binding, only: c_double, c_int, c_int64_t
  implicit none
  private :: c_double, c_int, c_int64_t

  ! Give it the save attribute, so that it is looked up only once.
  type, bind(c) :: tarry_timer
    integer(c_int64_t) :: handle = 0
  end type

  ! Times are microseconds.
  type, bind(c) :: tarry_totals
    integer(c_int64_t) :: calls, child_calls
    real(c_double) :: inclusive, exclusive, exclusive_squares
  end type

  interface
    subroutine tarry_start(name)
      character(*), intent(in) :: name
    end subroutine

    subroutine tarry_stop(name)
      character(*), intent(in) :: name
    end subroutine

    ! Does nothing if the timer is already made.
    subroutine tarry_timer_create(timer, name, group)
      import :: tarry_timer
      type(tarry_timer), intent(inout) :: timer
      character(*), intent(in) :: name
      character(*), intent(in), optional :: group
    end subroutine

    subroutine tarry_timer_start(timer)
      import :: tarry_timer
      type(tarry_timer), intent(in) :: timer
    end subroutine

    subroutine tarry_timer_stop(timer)
      import :: tarry_timer
      type(tarry_timer), intent(in) :: timer
    end subroutine

    ! Of the calling thread.
    subroutine tarry_timer_totals(timer, totals)
      import :: tarry_timer, tarry_totals
      type(tarry_timer), intent(in) :: timer
      type(tarry_totals), intent(out) :: totals
    end subroutine

    subroutine tarry_parameter(name, value)
      import :: c_int
      character(*), intent(in) :: name
      integer(c_int), intent(in) :: value
    end subroutine

    subroutine tarry_event_add(name, value)
      import :: c_double
      character(*), intent(in) :: name
      real(c_double), intent(in) :: value
    end subroutine

    subroutine tarry_event_add_here(name, value)
      import :: c_double
      character(*), intent(in) :: name
      real(c_double), intent(in) :: value
    end subroutine

    subroutine tarry_groups_enable(group)
      character(*), intent(in) :: group
    end subroutine

    subroutine tarry_groups_disable(group)
      character(*), intent(in) :: group
    end subroutine

    subroutine tarry_metadata(name, value)
      character(*), intent(in) :: name
      character(*), intent(in) :: value
    end subroutine

    subroutine tarry_dump(prefix)
      character(*), intent(in), optional :: prefix
    end subroutine

    subroutine tarry_pause() bind(c)
    end subroutine

    subroutine tarry_resume() bind(c)
    end subroutine

    subroutine tarry_stop_all() bind(c)
    end subroutine

    subroutine tarry_reset() bind(c)
    end subroutine

    subroutine tarry_parent_release() bind(c)
    end subroutine

    function tarry_parent_capture() bind(c)
      import :: c_int64_t
      integer(c_int64_t) :: tarry_parent_capture
    end function

    subroutine tarry_parent_adopt(parent) bind(c)
      import :: c_int64_t
      integer(c_int64_t), value :: parent
    end subroutine

    subroutine tarry_set_node(node) bind(c)
      import :: c_int
      integer(c_int), value :: node
    end subroutine

    subroutine tarry_set_context(context) bind(c)
      import :: c_int
      integer(c_int), value :: context
    end subroutine

    subroutine tarry_freeze(frozen) bind(c)
      import :: c_int
      integer(c_int), value :: frozen
    end subroutine

    function tarry_node() bind(c)
      import :: c_int
      integer(c_int) :: tarry_node
    end function

    function tarry_context() bind(c)
      import :: c_int
      integer(c_int) :: tarry_context
    end function

    function tarry_thread() bind(c)
      import :: c_int
      integer(c_int) :: tarry_thread
    end function
  end interface
end module
