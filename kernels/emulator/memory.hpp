// Device or pinned memory. Fresh memory is poisoned, and ends at a page that faults when touched.
#pragma once

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>

namespace emulator {

class Heap {
 public:
  long unwiped_frees = 0;

  long live() const { return sizes_.size(); }

  size_t bytes() const {
    size_t sum = 0;
    for (const auto& [start, size] : sizes_) sum += size;
    return sum;
  }

  char* allocate(size_t size) {
    const size_t pages = round_up(size, page_);
    void* mapped = mmap(nullptr, pages + page_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    char* end = static_cast<char*>(memset(mapped, 0xa5, pages)) + pages;
    mprotect(end, page_, PROT_NONE);
    char* start = end - round_up(size, 16);
    sizes_[start] = size;
    return start;
  }

  bool free(char* start) {
    const auto found = sizes_.find(start);
    if (found == sizes_.end()) return false;
    const size_t size = found->second, pages = round_up(size, page_);
    unwiped_frees += std::any_of(start, start + size, [](char byte) { return byte != 0; });
    munmap(start + round_up(size, 16) - pages, pages + page_);
    sizes_.erase(found);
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
};

}  // namespace emulator
