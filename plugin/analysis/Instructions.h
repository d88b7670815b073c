// Finds where code issues the instructions of barriers and asynchronous copies: in inline PTX, and
// through the functions that wrap it. A callee is judged by each definition of its name that fits the
// call, so this may find too much, and what is built on it must stay harmless if it does.
#ifndef DEBUG_PRINT_PLUGIN_ANALYSIS_INSTRUCTIONS_H
#define DEBUG_PRINT_PLUGIN_ANALYSIS_INSTRUCTIONS_H

#include "analysis/Callees.h"

namespace debug_print::plugin {

struct Issued {
  enum Kinds {
    Wait,         // for a phase of an mbarrier
    Poll,         // asks for one, and comes back either way
    PipelineWait, // for a stage of a library's pipeline
    NamedBarrier, // for a given number of threads, or other than that of __syncthreads
    BlockBarrier, // in PTX, for all the block's threads, which may come to it at different places
    Copy,         // into shared memory, which completes on an mbarrier
    Touch,        // any other use of an mbarrier
  };
  Kinds Kind;
  Index At = None; // the asm, or the callee's name
  // The operands, as expressions that are valid at `At`; empty where they cannot be had.
  Span Barrier =
      {}; // the object, a pointer or its address in shared memory; a named barrier's number
  Span Parity = {};
  Span Destination = {};

  bool blocks() const { return Kind != Poll && Kind < Copy; }
  bool usesMbarrier() const { return Kind <= Poll || Kind >= Copy; }
};

class Instructions {
public:
  Instructions(const Tokens &T, Callees &Functions) : T(T), Functions(Functions) {}

  // In the order of their places. The body of a lambda in the span counts, and not its calls.
  std::vector<Issued> in(Span Scope);

  // The parameter lists of the definitions that the call at this parenthesis may mean.
  std::vector<Index> definitionsFor(Index Paren);

  // Whether the name also has an explicit specialization, or an overload whose body is not in sight.
  bool mayMeanAnother(Index Paren);

  // Whether the call is of a variable, a field, or a function that the program defines elsewhere.
  bool hasNoBodyInSight(Index Paren);

private:
  // What a function issues, with each operand as a parameter's position, or as one of these.
  enum : int { Unknown = -2, Object = -1 };
  struct Wrapped {
    Issued::Kinds Kind;
    int Barrier;
    int Parity;
    int Destination;
  };

  std::vector<Issued> find(Span Scope, int Depth);
  std::vector<Issued> atCall(Index Paren, Span Scope, int Depth);
  std::vector<Wrapped> wrappedBy(Index Parameters, int Depth);

  const Tokens &T;
  Callees &Functions;
  std::map<Index, std::vector<Wrapped>> Known; // by parameter list
  std::map<std::pair<Index, Index>, std::vector<Issued>> InScope;
};

// The loop that repeats a poll until it succeeds.
std::optional<Statement> spinAround(const Tokens &T, const Issued &Poll);

// Whether a function of this name is likely to do little but wait.
bool soundsLikeWait(StringRef Function);

} // namespace debug_print::plugin

#endif
