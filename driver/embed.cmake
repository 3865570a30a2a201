# Writes TABLE.s, which defines TABLE: a row {name, begin, end} for each of FILES, and then a row of null pointers.
set(text "\t.section .note.GNU-stack, \"\", @progbits\n\t.section .data.rel.ro, \"aw\"\n\t.balign 8\n")
string(APPEND text "\t.globl ${TABLE}\n${TABLE}:\n")
foreach(file ${FILES})
  get_filename_component(name ${file} NAME)
  file(SHA1 ${file} digest) # makes a compiler cache see that the file has changed
  string(APPEND text "\t.quad 1f, 2f, 3f\n\t.pushsection .rodata.embedded, \"a\"\n"
         "1:\t.string \"${name}\"\n2:\t.incbin \"${file}\" # ${digest}\n3:\t.popsection\n")
endforeach()
file(WRITE ${TABLE}.s "${text}\t.quad 0, 0, 0\n")
