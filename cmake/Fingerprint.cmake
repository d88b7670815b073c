# cmake -DINPUTS=files -DOUTPUT=file.cpp -P Fingerprint.cmake defines a digest of the files.
set(digests "")
foreach(input IN LISTS INPUTS)
  file(SHA256 "${input}" digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest "${digests}")
file(WRITE "${OUTPUT}" "extern const char debug_print_fingerprint[];
__attribute__((visibility(\"default\"))) const char debug_print_fingerprint[] = \"${digest}\";
")
