# schedule(NAME PARTS COST): a long file runs in several parts, side by side, and the costliest
# start first. A cost is roughly the seconds that one part takes. Other files need no line.
macro(schedule name parts cost)
  if(${parts} GREATER 1)
    set(parts_${name} ${parts})
  endif()
  set(cost_${name} ${cost})
endmacro()

schedule(cli/network 11 20)
schedule(cli/check 1 20)
schedule(cli/doctor 1 20)
schedule(cli/archives 1 15)
