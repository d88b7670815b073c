#include "cuda/driver/loaded_objects.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

namespace debug_print::runtime::cuda {
namespace {

#ifdef __x86_64__
constexpr std::array<u64, 2> slot_relocations{R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT};
constexpr u64 variable_relocation = R_X86_64_64;
#else
constexpr std::array<u64, 2> slot_relocations{R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT};
constexpr u64 variable_relocation = R_AARCH64_ABS64;
#endif

u64 page_start(u64 address) { return address & ~(static_cast<u64>(getpagesize()) - 1); }

struct scan {
  bool (*is_wanted)(std::string_view);
  const object_filter& is_chosen;
  slots_wanted kinds;
  std::vector<loaded_object> objects;
};

void add_imports(const dl_phdr_info& info, const Elf64_Dyn* dynamic, u64 protected_start,
                 u64 protected_end, scan& into) {
  std::array<u64, DT_NUM> tags{};
  u64 relative_count = 0;
  for (; dynamic->d_tag != DT_NULL; ++dynamic) {
    if (dynamic->d_tag < DT_NUM)
      tags.at(static_cast<size_t>(dynamic->d_tag)) = dynamic->d_un.d_val;
    else if (dynamic->d_tag == DT_RELACOUNT)
      relative_count = dynamic->d_un.d_val;
  }
  // The loader has made these absolute, unless the section is read-only.
  const auto address = [&](size_t tag) {
    return tags.at(tag) < info.dlpi_addr ? tags.at(tag) + info.dlpi_addr : tags.at(tag);
  };
  const auto* symbols = bit_copy<const Elf64_Sym*>(address(DT_SYMTAB));
  const auto* names = bit_copy<const char*>(address(DT_STRTAB));
  const auto table = [&](size_t start, size_t size) {
    return std::span(bit_copy<const Elf64_Rela*>(address(start)),
                     tags.at(size) / sizeof(Elf64_Rela));
  };

  for (const std::span<const Elf64_Rela> relocations :
       {table(DT_JMPREL, DT_PLTRELSZ), table(DT_RELA, DT_RELASZ).subspan(relative_count)})
    for (const Elf64_Rela& relocation : relocations) {
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      const u64 type = ELF64_R_TYPE(relocation.r_info);
      const bool is_slot = std::ranges::count(slot_relocations, type) != 0;
      const bool is_variable =
          type == variable_relocation && relocation.r_offset % sizeof(u64) == 0;
      if (!(into.kinds == slots_wanted::all ? is_slot || is_variable
                                            : is_slot && symbol.st_shndx == SHN_UNDEF) ||
          !into.is_wanted(names + symbol.st_name))
        continue;
      const u64 slot = info.dlpi_addr + relocation.r_offset;
      into.objects.back().imports.push_back({names + symbol.st_name, bit_copy<void**>(slot),
                                             protected_start <= slot && slot < protected_end,
                                             is_variable});
    }
}

int add_object(dl_phdr_info* info, size_t /*size*/, void* data) {
  scan& into = *static_cast<scan*>(data);
  loaded_object object{info->dlpi_name, ~u64{0}, 0, {}, {}};
  const Elf64_Dyn* dynamic = nullptr;
  u64 protected_start = 0;
  u64 protected_end = 0;
  for (const Elf64_Phdr& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    const u64 start = info->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_LOAD) {
      object.first = std::min(object.first, start);
      object.last = std::max(object.last, start + segment.p_memsz - 1);
    } else if (segment.p_type == PT_DYNAMIC) {
      dynamic = bit_copy<const Elf64_Dyn*>(start);
    } else if (segment.p_type == PT_GNU_RELRO) {
      protected_start = page_start(start);
      protected_end = page_start(start + segment.p_memsz);
    }
  }
  if (into.is_chosen && !into.is_chosen(object))
    return 0;
  for (const Elf64_Phdr& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    const u64 start = std::max(info->dlpi_addr + segment.p_vaddr, protected_end) & ~u64{7};
    const u64 end = info->dlpi_addr + segment.p_vaddr + segment.p_memsz;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0 && start < end)
      object.variables.emplace_back(bit_copy<void**>(start), (end - start) / sizeof(void*));
  }
  into.objects.push_back(std::move(object));
  if (dynamic != nullptr && into.is_wanted != nullptr)
    add_imports(*info, dynamic, protected_start, protected_end, into);
  return 0;
}

} // namespace

u64 library_loads() {
  u64 loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* data) {
        *static_cast<u64*>(data) = info->dlpi_adds;
        return 1;
      },
      &loads);
  return loads;
}

void import_slot::redirect(void* function) const {
  // Slots share pages, whose protection is lifted for a moment.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  void* page = bit_copy<void*>(page_start(reinterpret_cast<u64>(slot)));
  if (*slot == function || (read_only && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0))
    return;
  __atomic_store_n(slot, function, __ATOMIC_RELEASE);
  if (read_only)
    mprotect(page, 1, PROT_READ);
}

std::vector<loaded_object> loaded_objects(bool (*is_wanted)(std::string_view symbol),
                                          const object_filter& is_chosen, slots_wanted kinds) {
  scan result{is_wanted, is_chosen, kinds, {}};
  dl_iterate_phdr(add_object, &result);
  return std::move(result.objects);
}

void for_each_import(bool (*is_wanted)(std::string_view symbol),
                     const std::function<void(const loaded_object&, const import_slot&)>& visit,
                     slots_wanted kinds) {
  for (const loaded_object& object : loaded_objects(is_wanted, {}, kinds)) {
    const char* const path = object.path.empty() ? nullptr : object.path.c_str();
    void* const handle = object.imports.empty() ? nullptr : dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr)
      continue;
    for (const import_slot& import : object.imports)
      visit(object, import);
    dlclose(handle);
  }
}

loaded_object object_holding(const void* address, bool (*is_wanted)(std::string_view)) {
  std::vector<loaded_object> found =
      loaded_objects(is_wanted, [&](const loaded_object& object) { return object.holds(address); });
  return found.empty() ? loaded_object{"", ~u64{0}, 0, {}, {}} : std::move(found.front());
}

} // namespace debug_print::runtime::cuda
