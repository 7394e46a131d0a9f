// Device or pinned memory. Fresh memory is poisoned, and ends at a page that faults when touched.
#pragma once

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <utility>

namespace emulator {

class Heap {
 public:
  long unwiped_frees = 0;

  long live() const { return sizes_.size(); }

  size_t bytes() const { return bytes_; }

  // Returns the most that was allocated since the last call.
  size_t take_peak() { return std::exchange(peak_, bytes_); }

  // Flips the lowest bit of a 32-bit word, counted round the n-th allocation by address, if there is one.
  bool flip_bit(size_t n, size_t word) {
    if (n >= sizes_.size()) return false;
    const auto& [start, size] = *std::next(sizes_.begin(), n);
    start[word % ((size + 3) / 4) * 4] ^= 1;
    return true;
  }

  bool contains(const char* bytes, size_t count) const {
    return std::any_of(sizes_.begin(), sizes_.end(), [&](auto a) { return memmem(a.first, a.second, bytes, count); });
  }

  char* allocate(size_t size) {
    const size_t pages = round_up(size, page_);
    void* mapped = mmap(nullptr, pages + page_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    char* end = static_cast<char*>(memset(mapped, 0xa5, pages)) + pages;
    mprotect(end, page_, PROT_NONE);
    char* start = end - round_up(size, 16);
    sizes_[start] = size;
    peak_ = std::max(peak_, bytes_ += size);
    return start;
  }

  bool free(char* start) {
    const auto found = sizes_.find(start);
    if (found == sizes_.end()) return false;
    const size_t size = found->second, pages = round_up(size, page_);
    unwiped_frees += start[0] != 0 || memcmp(start, start + 1, size - 1) != 0;
    munmap(start + round_up(size, 16) - pages, pages + page_);
    sizes_.erase(found);
    bytes_ -= size;
    return true;
  }

  bool holds(char* start, size_t size) const {
    auto above = sizes_.upper_bound(start);
    if (above == sizes_.begin()) return false;
    --above;
    return start + size <= above->first + above->second;
  }

 private:
  static size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

  const size_t page_ = sysconf(_SC_PAGESIZE);
  std::map<char*, size_t> sizes_;
  size_t bytes_ = 0, peak_ = 0;
};

}  // namespace emulator
