#include "watch/heap.h"

#include "core/writing.h"
#include "cuda/driver/loaded_objects.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <atomic>

namespace debug_print::runtime {

// No lock guards these: any thread may free, also just ahead of a fork.
struct heap_slot {
  std::atomic<u64> address{0}; // zero if the slot is vacant
  std::atomic<u64> block_first{0};
  std::atomic<u64> block_end{0};
  std::atomic<u64> successor{0};
  std::atomic<u64> successor_bytes{0};
};

namespace {

// In place of an address.
constexpr u64 freed = ~u64{0};
constexpr u64 in_no_block = 1;

constexpr size_t max_slots = 16384;
std::array<heap_slot, max_slots> slots;
std::atomic<size_t> slots_in_use{0}; // no later slot has ever been taken
std::atomic<size_t> slots_taken{0};

struct allocator {
  void (*free)(void*);
  void* (*realloc)(void*, size_t);
  size_t (*size_of)(const void*);
  int (*owns)(const void*); // only a sanitizer can tell
};
allocator real;

// Returns whether the block holds an address that is followed.
bool note_free(const void* block) {
  if (block == nullptr || slots_taken.load(std::memory_order_relaxed) == 0)
    return false;
  const auto first = reinterpret_cast<u64>(block);
  u64 end = 0;
  bool found = false;
  for (heap_slot& slot : std::span(slots.data(), slots_in_use.load())) {
    u64 address = slot.address.load(std::memory_order_relaxed);
    if (address < first || address == freed)
      continue;
    if (end == 0)
      end = first + (real.owns == nullptr || real.owns(block) != 0 ? real.size_of(block) : 0);
    if (address >= end)
      continue;
    slot.block_first = first;
    slot.block_end = end;
    found = slot.address.compare_exchange_strong(address, freed) || found;
  }
  return found;
}

void free_hook(void* block) {
  note_free(block);
  real.free(block);
}

void* realloc_hook(void* block, size_t bytes) {
  const bool is_followed = note_free(block);
  void* const result = real.realloc(block, bytes);
  for (heap_slot& slot : std::span(slots.data(), is_followed ? slots_in_use.load() : 0))
    if (slot.block_first == reinterpret_cast<u64>(block)) {
      slot.successor_bytes = bytes;
      slot.successor = reinterpret_cast<u64>(result);
    }
  return result;
}

template <class Function> bool find(Function*& function, void* object, const char* symbol) {
  function = reinterpret_cast<Function*>(dlsym(object, symbol));
  return function != nullptr;
}

// Returns whether imports have to be redirected.
bool find_allocator() {
  using free_listener = void(const void*);
  int (*install)(void (*)(const void*, size_t), free_listener*) = nullptr;
  if (find(install, RTLD_DEFAULT, "__sanitizer_install_malloc_and_free_hooks")) {
    if (find(real.owns, RTLD_DEFAULT, "__sanitizer_get_ownership") &&
        find(real.size_of, RTLD_DEFAULT, "__sanitizer_get_allocated_size"))
      install([](const void*, size_t) {}, [](const void* block) { note_free(block); });
    return false;
  }
  // Only the library that made a block knows its size, so all three come from one.
  Dl_info info;
  void* const library = find(real.size_of, RTLD_DEFAULT, "malloc_usable_size") &&
                                dladdr(reinterpret_cast<void*>(real.size_of), &info) != 0
                            ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                            : nullptr;
  return library != nullptr && find(real.free, library, "free") &&
         find(real.realloc, library, "realloc");
}

void redirect(const cuda::loaded_object& object, const cuda::import_slot& import) {
  const bool is_free = import.symbol == "free";
  void* const target =
      is_free ? reinterpret_cast<void*>(real.free) : reinterpret_cast<void*>(real.realloc);
  const auto current = reinterpret_cast<u64>(*import.slot);
  const bool is_unbound = !import.is_variable && object.first <= current && current <= object.last;
  // An object that frees with another allocator keeps it.
  if ((is_unbound ? dlsym(RTLD_DEFAULT, import.symbol.c_str()) : *import.slot) == target)
    import.redirect(is_free ? reinterpret_cast<void*>(free_hook)
                            : reinterpret_cast<void*>(realloc_hook));
}

heap_slot* take_slot() {
  for (size_t i = 0; i < max_slots; ++i) {
    u64 vacant = 0;
    if (slots[i].address != 0 || !slots[i].address.compare_exchange_strong(vacant, freed))
      continue;
    for (size_t count = slots_in_use; count <= i;)
      slots_in_use.compare_exchange_weak(count, i + 1);
    ++slots_taken;
    return &slots[i];
  }
  warn_once(fmt::format("more than {} annotated pointers and references are in scope; the others "
                        "may be dumped after their memory is freed",
                        max_slots));
  return nullptr;
}

} // namespace

void listen_to_allocator() {
  static const bool redirects = find_allocator();
  static std::atomic<u64> covered{0};
  const u64 loads = redirects ? cuda::library_loads() : 0;
  if (covered == loads)
    return;
  cuda::for_each_import(
      [](std::string_view symbol) { return symbol == "free" || symbol == "realloc"; }, redirect,
      cuda::slots_wanted::all);
  covered = loads;
}

followed_address::~followed_address() {
  if (slot_ == nullptr)
    return;
  slot_->address = 0;
  --slots_taken;
}

void followed_address::follow(u64 address) {
  if (address == 0 && slot_ == nullptr)
    return;
  listen_to_allocator();
  slot_ = slot_ != nullptr ? slot_ : take_slot();
  if (slot_ == nullptr)
    return;
  slot_->block_first = slot_->block_end = slot_->successor = 0;
  slot_->address = address == 0 || address == freed ? in_no_block : address;
}

bool followed_address::is_freed() const { return slot_ != nullptr && slot_->address == freed; }

bool followed_address::is_freed_with(u64 other) const {
  return is_freed() && slot_->block_first <= other && other < slot_->block_end;
}

std::optional<u64> followed_address::bytes_of_successor(u64 start) const {
  if (!is_freed())
    return std::nullopt;
  const auto* block = bit_copy<const void*>(start);
  if (real.owns != nullptr && real.owns(block) != 0)
    return real.size_of(block);
  return slot_->successor == start ? std::optional<u64>(slot_->successor_bytes) : std::nullopt;
}

} // namespace debug_print::runtime
