# mc_embed(TARGET SYMBOL FILE [FLATTEN]) gives TARGET the text of FILE, ended by a zero byte, as
#     extern const char SYMBOL[];
# FLATTEN is for C: it drops block comments and puts each file named by #include "..." in place of
# that line. Conditionals stay. The text is made again when any of its files changes.
#
# The build runs this same file as a script to write the C source.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(mc_embed target symbol file)
    cmake_parse_arguments(PARSE_ARGV 3 embed FLATTEN "" "")
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${target}_${symbol}.c)
    add_custom_command(OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DINPUT=${file} -DOUTPUT=${output}
              -DFLATTEN=${embed_FLATTEN} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${file} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPFILE ${output}.d
      COMMENT "Embedding ${symbol}"
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endfunction()
  return()
endif()

cmake_minimum_required(VERSION 3.22)

function(read_text file result)
  string(REPLACE " " "\\ " dependency "${file}")
  file(APPEND "${OUTPUT}.d" " ${dependency}")
  file(READ "${file}" text)
  if(FLATTEN)
    cmake_path(GET file PARENT_PATH folder)
    string(REGEX REPLACE "/\\*[^*]*\\*+([^*/][^*]*\\*+)*/" " " text "${text}")
    string(REGEX MATCHALL "#include \"[^\"]+\"" includes "${text}")
    foreach(include IN LISTS includes)
      string(REGEX REPLACE ".*\"(.+)\"" "\\1" name "${include}")
      read_text("${folder}/${name}" included)
      string(REPLACE "${include}" "${included}" text "${text}")
    endforeach()
  endif()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

string(REPLACE " " "\\ " rule "${OUTPUT}")
file(WRITE "${OUTPUT}.d" "${rule}:")
read_text("${INPUT}" text)
file(APPEND "${OUTPUT}.d" "\n")

string(REPLACE "\\" "\\\\" text "${text}")
string(REPLACE "\"" "\\\"" text "${text}")
string(REPLACE "?" "\\?" text "${text}") # no trigraphs
string(REPLACE "\r" "\\r" text "${text}")
string(REPLACE "\n" "\\n\"\n\"" text "${text}")
file(WRITE "${OUTPUT}" "const char ${SYMBOL}[] =\n\"${text}\";\n")
