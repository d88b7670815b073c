#include "format/batch_formatter.h"

#include "core/threads.h"

namespace debug_print::runtime {
namespace {

// A weight estimates the work of formatting, in bytes of elements.
constexpr u64 header_weight = 32;
constexpr u64 heaviest_in_batch = 16384;
constexpr u64 batch_weight = 4096 * (header_weight + sizeof(float)); // outweighs a thread's start
constexpr u64 direct_weight = batch_weight / 32;
constexpr size_t batches_at_once = 8;

// What a formatting thread writes for each record shares no cache line with what the reader uses.
constexpr size_t apart = 128;

u64 weight_of(const record& r) { return header_weight + r.elements.view.size(); }

} // namespace

// A copy of one record of each form, and for each record only what its form leaves open.
struct alignas(apart) batch_formatter::batch {
  struct alignas(apart) model_record {
    record value;
  };
  struct entry {
    u32 model;
    u32 first_byte;
    u32 pass;
    origin_labels labels;
    thread_origin thread;
    u64 address;
  };
  struct known_form {
    form_id form = no_form;
    u32 model = 0;
  };

  std::array<known_form, form_slots> forms;
  std::vector<model_record> models;
  std::vector<entry> entries;
  std::vector<u8> elements;
  u64 weight = 0;
  text_buffer text;

  void add(const record& r, form_id form, formatter& format) {
    known_form& known = forms[form % form_slots];
    if (form == no_form || known.form != form) {
      known = {form, static_cast<u32>(models.size())};
      models.push_back({r});
      format.update_labels(r);
    }
    entries.push_back({known.model, static_cast<u32>(elements.size()), r.pass, format.labels(),
                       r.thread.value_or(thread_origin()), r.address.value_or(0)});
    elements.insert(elements.end(), r.elements.view.begin(), r.elements.view.end());
    weight += weight_of(r);
  }

  void format_all(const formatter& format) {
    for (const entry& e : entries) {
      record& r = models[e.model].value;
      r.pass = e.pass;
      if (r.thread)
        r.thread = e.thread;
      if (r.address)
        r.address = e.address;
      r.elements.view = std::span(elements).subspan(e.first_byte, r.elements.view.size());
      format.write(text, r, e.labels);
    }
  }

  void clear() {
    forms = {};
    models.clear();
    entries.clear();
    elements.clear();
    weight = 0;
    text.clear();
  }
};

batch_formatter::batch_formatter(const option_values& options, sink take)
    : formatter_(options), take_(std::move(take)),
      direct_([this](std::string_view start) { take_(start, 0); }) {}

batch_formatter::~batch_formatter() = default;

void batch_formatter::write(const record& r, form_id form) {
  const u64 weight = weight_of(r);
  if (weight > heaviest_in_batch) { // write_in_pieces() shares out a large one
    flush();
    try {
      write_directly(r);
    } catch (const std::bad_alloc&) { // the sink must not wait for the rest
      direct_.clear();
      take_("<out of memory>\n", 1);
      throw;
    }
    hand_on_direct_text();
    return;
  }
  // A few records cost no copy and no thread.
  if (weight_since_flush_ < direct_weight) {
    weight_since_flush_ += weight;
    write_directly(r);
    return;
  }
  if (!filling_ && spares_.empty()) {
    filling_ = std::make_unique<batch>();
  } else if (!filling_) {
    filling_ = std::move(spares_.back());
    spares_.pop_back();
  }
  filling_->add(r, form, formatter_);
  if (filling_->weight >= batch_weight)
    start_filled_batch();
}

void batch_formatter::write_directly(const record& r) {
  formatter_.write(direct_, r);
  ++direct_records_;
}

void batch_formatter::hand_on_direct_text() {
  if (direct_records_ == 0)
    return;
  take_(direct_.view(), std::exchange(direct_records_, 0));
  direct_.clear();
}

void batch_formatter::start_filled_batch() {
  hand_on_direct_text();
  if (running_.size() == batches_at_once)
    retire_oldest_batch();
  std::shared_future<void> previous;
  if (!running_.empty())
    previous = running_.back().written;
  running_batch& started = running_.emplace_back(running_batch{std::move(filling_), {}});
  started.written = in_background([this, &all = *started.records, previous]() mutable {
    all.format_all(formatter_);
    // Let go of, or each batch would keep all those before it alive.
    if (const std::shared_future<void> turn = std::move(previous); turn.valid())
      turn.wait();
    take_(all.text.view(), all.entries.size());
  });
}

void batch_formatter::retire_oldest_batch() {
  running_batch oldest = std::move(running_.front());
  running_.pop_front();
  oldest.written.get();
  retire(std::move(oldest.records));
}

void batch_formatter::retire(std::unique_ptr<batch> written) {
  written->clear();
  spares_.push_back(std::move(written));
}

void batch_formatter::flush() {
  hand_on_direct_text();
  // While the other threads finish.
  std::unique_ptr<batch> last = std::move(filling_);
  if (last)
    last->format_all(formatter_);
  while (!running_.empty())
    retire_oldest_batch();
  if (last) {
    take_(last->text.view(), last->entries.size());
    retire(std::move(last));
  }
  weight_since_flush_ = 0;
}

} // namespace debug_print::runtime
