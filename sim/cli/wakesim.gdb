# Simulated threads for gdb. `wakesim replay --break-at` loads this file.
#
# A thread that is not running has its registers on its stack, as sim/world/cpu.c leaves them. To
# show it, these commands load those into the real thread, and put the real ones back to go on.

set $ws_borrowed = 0

define ws-back
  if $ws_borrowed
    select-frame 0
    set $rsp = $ws_rsp
    set $rip = $ws_rip
    set $rbp = $ws_rbp
    set $rbx = $ws_rbx
    set $r12 = $ws_r12
    set $r13 = $ws_r13
    set $r14 = $ws_r14
    set $r15 = $ws_r15
    set $ws_borrowed = 0
  end
end
document ws-back
Return from ws-thread to what is really running. Continuing or stepping does this too.
end

define ws-select
  ws-back
  set $ws_fiber = ws_thread_table[$arg0].fiber
  if $ws_fiber != ws_running_fiber
    select-frame 0
    set $ws_rsp = $rsp
    set $ws_rip = $rip
    set $ws_rbp = $rbp
    set $ws_rbx = $rbx
    set $ws_r12 = $r12
    set $ws_r13 = $r13
    set $ws_r14 = $r14
    set $ws_r15 = $r15
    set $ws_borrowed = 1
    set $ws_saved = (unsigned long *) $ws_fiber->suspended
    set $r15 = $ws_saved[0]
    set $r14 = $ws_saved[1]
    set $r13 = $ws_saved[2]
    set $r12 = $ws_saved[3]
    set $rbx = $ws_saved[4]
    set $rbp = $ws_saved[5]
    set $rip = $ws_saved[6]
    set $rsp = $ws_saved + 7
  end
end

define ws-thread
  if $arg0 < 0 || $arg0 >= ws_threads.started
    printf "There is no such simulated thread.\n"
  else
    printf "\nSimulated thread %d", $arg0
    set $ws_shown = &ws_thread_table[$arg0]
    if $ws_shown->ended
      printf " has ended.\n"
    else
      if !$ws_shown->fiber->in_use
        printf " has not begun.\n"
      else
        if $ws_shown->blocked
          printf " is blocked:\n"
        else
          printf " can run:\n"
        end
        ws-select $arg0
        backtrace
      end
    end
  end
end
document ws-thread
Look at one simulated thread, with frame, up, print and the rest: ws-thread NUMBER
end

define ws-threads
  set $ws_number = 0
  while $ws_number < ws_threads.started
    ws-thread $ws_number
    set $ws_number = $ws_number + 1
  end
  ws-back
end
document ws-threads
Show the stack of every simulated thread.
end

define ws-stop
  backtrace
  printf "\n'ws-threads' shows every simulated thread's stack, and 'ws-thread N' selects one.\n"
end

define ws-stop-at-end
  ws-thread ws_threads.current
  printf "\n'ws-threads' shows every simulated thread's stack, and 'ws-thread N' selects one.\n"
end

define hook-continue
  ws-back
end
define hook-step
  ws-back
end
define hook-next
  ws-back
end
define hook-stepi
  ws-back
end
define hook-nexti
  ws-back
end
define hook-finish
  ws-back
end
define hook-until
  ws-back
end
define hook-advance
  ws-back
end
define hook-run
  set $ws_borrowed = 0
end
