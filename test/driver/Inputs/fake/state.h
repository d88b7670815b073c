// The fake driver's objects. Its GPU runs the queued work in one line, and only when a call waits, so
// that a record that is printed in time was fetched by that call. Nothing is freed: a use of what has
// ended is caught, and aborts. The driver serves one thread at a time.
#ifndef DEBUG_PRINT_TEST_FAKE_STATE_H
#define DEBUG_PRINT_TEST_FAKE_STATE_H

#include "cuda.h"

#include <functional>
#include <map>

struct CUctx_st {
  int device;
  u64 id = 0;                 // zero while it is not alive
  CUctx_st* parent = nullptr; // of a green context
  int references = 0;         // of a primary one
  bool is_primary = false;
  size_t stack_bytes = 1024;

  CUctx_st* home() { return parent != nullptr ? parent : this; }
};

namespace fake {

// Ends with its context, or when it is unloaded.
struct resource {
  resource();
  void check(const char* what) const;

  context_handle context;
  u64 home_id;
  bool has_ended = false;
};

struct launch {
  function_handle function;
  dimensions grid;
  dimensions block;
  unsigned shared_bytes;
  std::vector<std::vector<u8>> arguments = {};
  std::vector<void*> pointers = {}; // for cuGraphKernelNodeGetParams
};

struct node {
  launch work;
  node* previous = nullptr;
  node* next = nullptr;
  bool is_enabled = true;
};

[[noreturn]] void misuse(std::string_view what);
context_handle current();
void enqueue(std::function<void()> work);
int finish_work(); // returns the sticky error
void fault(int status);
void forget_work(); // and the error, as the end of a context does
bool is_readable(u64 first, u64 size);
void run(const launch& work);
void end_dump(const launch& work);                     // the last step of a dump with no markers
void add_node(graph_handle graph, const launch& work); // after the last one
bool reads_pageable_memory();
launch make_launch(const kernel_node& given);
int submit(const kernel_node& given, stream_handle stream, std::string_view notes);

} // namespace fake

struct CUevent_st : fake::resource {};

struct CUgraph_st {
  std::vector<fake::node*> nodes;
  bool is_invalidated = false;
};

struct CUstream_st : fake::resource {
  int number = 0;
  graph_handle capture = nullptr;
};

struct CUmod_st : fake::resource {
  std::vector<function_handle> functions;
  std::map<std::string, std::vector<u8>> globals;
  int constant_bytes = 0;
};

struct CUfunc_st {
  module_handle module;
  std::string name;
  std::vector<size_t> parameter_sizes = {};
  std::map<int, int> attributes = {};
  int most_shared_bytes = 227 << 10;
};

#endif
