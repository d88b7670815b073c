// Changes the options or the step while the program runs. Work that is already queued keeps those
// that it was queued under, because a change first waits for it.
#ifndef DEBUG_PRINT_CUDA_LAUNCH_CHANGES_H
#define DEBUG_PRINT_CUDA_LAUNCH_CHANGES_H

#include "process/session.h"

namespace debug_print::runtime::cuda {

// `in_capture` tells of a capture that may have begun unseen. A wait would break any capture, so
// the devices then learn of the change only at its end.

// The changes must be valid. Throws std::invalid_argument for a change that can no longer be made.
void change_options(session& s, const option_changes& changes, bool in_capture);

// Waits only if a graph holds a dump, or DEBUG_PRINT_STEP starts or stops to let records through.
void change_step(session& s, std::optional<u32> step, bool in_capture);

void note_end_of_capture(session& s);

// For when a capture may have ended.
void finish_changes(session& s);
bool has_unfinished_changes();

// Returns once all that the devices have been given to dump is printed. Not during a capture.
void wait_for_dumps(session& s);

} // namespace debug_print::runtime::cuda

#endif
