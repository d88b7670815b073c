# cmake -DINPUT=file -DOUTPUT=file.cpp -DNAME=a::b -P Embed.cmake defines a::b as the file's text.
file(READ "${INPUT}" text)
string(REGEX MATCH "^(.*)::(.*)$" _ "${NAME}")
file(WRITE "${OUTPUT}" "namespace ${CMAKE_MATCH_1} {
extern const char ${CMAKE_MATCH_2}[];
const char ${CMAKE_MATCH_2}[] = R\"embedded(${text})embedded\";
}
")
