# Adapters that need a vendor's headers. MC_ADAPTER_<NAME> is AUTO, ON or OFF.

function(mc_adapter_option title)
  string(TOUPPER ${title} name)
  set(MC_ADAPTER_${name} AUTO CACHE STRING "Build the ${title} adapter: AUTO, ON or OFF")
  set_property(CACHE MC_ADAPTER_${name} PROPERTY STRINGS AUTO ON OFF)
  if(NOT MC_ADAPTER_${name})
    message(STATUS "The ${title} adapter is off: MC_ADAPTER_${name} is ${MC_ADAPTER_${name}}")
  endif()
endfunction()

# Says why the adapter cannot be built, and stops the configure step if it was asked for.
function(mc_adapter_is_missing title reason)
  string(TOUPPER ${title} name)
  string(TOUPPER "${MC_ADAPTER_${name}}" choice)
  if(NOT choice STREQUAL "AUTO")
    message(FATAL_ERROR "MC_ADAPTER_${name} is ${MC_ADAPTER_${name}}, but ${reason}")
  endif()
  message(STATUS "The ${title} adapter is off: ${reason}")
endfunction()
