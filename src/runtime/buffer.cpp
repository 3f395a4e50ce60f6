#include "back/host.h"
#include "runtime/state.h"

namespace wavelane {
namespace {

using runtime::Backend;
using runtime::BufferRange;
using runtime::checkBufferSize;
using runtime::View;
using runtime::wholeView;

BufferRange part(const View& view, size_t offset, size_t bytes) {
  if (offset > view.buffer.size || bytes > view.buffer.size - offset) {
    refuse("{} bytes at offset {} do not fit a buffer of {} bytes", bytes, offset, view.buffer.size);
  }
  return {view.buffer.storage, view.buffer.offset + offset, bytes};
}

}  // namespace

void runtime::checkBufferSize(size_t bytes, uint32_t stride) {
  if (bytes > host::kMaxResourceBytes) {
    refuse("a buffer of {} bytes is past the limit of {}", bytes, host::kMaxResourceBytes);
  }
  if (stride != 0 && bytes % stride != 0) refuse("{} bytes are no whole number of {}-byte elements", bytes, stride);
}

std::shared_ptr<View> runtime::wholeView(const Device& device, std::unique_ptr<runtime::Storage> storage, size_t bytes,
                                         uint32_t stride) {
  const BufferRange range{storage.get(), 0, bytes};
  auto allocation = std::make_shared<runtime::Allocation>(device.state(), std::move(storage));
  return std::make_shared<View>(View{std::move(allocation), range, stride});
}

Buffer::Buffer(const Device& device, size_t bytes, uint32_t stride) {
  checkBufferSize(bytes, stride);
  device.state()->use([&](Backend& backend) { view_ = wholeView(device, backend.createBuffer(bytes), bytes, stride); });
}

Buffer Buffer::wrap(const Device& device, std::span<std::byte> memory, uint32_t stride) {
  checkBufferSize(memory.size(), stride);
  std::shared_ptr<View> view;
  device.state()->use([&](Backend& backend) {
    std::unique_ptr<runtime::Storage> storage = backend.wrapBuffer(memory);
    const bool mirrored = !storage;
    if (mirrored) storage = backend.createBuffer(memory.size());
    view = wholeView(device, std::move(storage), memory.size(), stride);
    view->allocation->wrapped = memory;
    view->allocation->mirrored = mirrored && !memory.empty();
  });
  return Buffer(std::move(view));
}

Buffer Buffer::wrap(const Device& device, std::span<const std::byte> memory, uint32_t stride) {
  Buffer buffer = wrap(device, std::span(const_cast<std::byte*>(memory.data()), memory.size()), stride);
  buffer.view_->allocation->readOnly = true;
  return buffer;
}

size_t Buffer::size() const { return view_->buffer.size; }

uint32_t Buffer::stride() const { return view_->stride; }

Format Buffer::format() const { return view_->format; }

uint64_t Buffer::address() const {
  if (view_->allocation->wrapped.data() != nullptr)
    refuse("a buffer that wraps the caller's memory has no address; copy the data into a buffer of the device");
  uint64_t start = 0;
  view_->device().use([&](Backend& backend) { start = backend.deviceAddress(*view_->buffer.storage); });
  return start + view_->buffer.offset;
}

Buffer Buffer::range(size_t offset, size_t bytes) const {
  if (offset % 4 != 0) refuse("a view of a buffer starts at a multiple of 4 bytes, not at {}", offset);
  const BufferRange range = part(*view_, offset, bytes);
  checkBufferSize(offset, stride());
  checkBufferSize(bytes, stride());
  return Buffer(std::make_shared<View>(View{view_->allocation, range, stride(), view_->format}));
}

Buffer Buffer::as(Format format) const {
  const FormatInfo& info = formatInfo(format);
  if (info.compressed()) refuse("a buffer cannot have the compressed format {}", info.name);
  checkBufferSize(size(), info.bytes);
  return Buffer(std::make_shared<View>(View{view_->allocation, view_->buffer, 0, format}));
}

void Buffer::writeBytes(std::span<const std::byte> bytes, size_t offset) const {
  const BufferRange range = part(*view_, offset, bytes.size());
  if (!bytes.empty()) writing(*view_, [&](Backend& backend) { backend.write(range, bytes.data()); });
}

void Buffer::readBytes(std::span<std::byte> bytes, size_t offset) const {
  const BufferRange range = part(*view_, offset, bytes.size());
  if (!bytes.empty()) reading(*view_, [&](Backend& backend) { backend.read(range, bytes.data()); });
}

void Buffer::clear(uint32_t word) const {
  const size_t words = size() / 4 * 4;
  if (words != 0) writing(*view_, [&](Backend& backend) { backend.fill(part(*view_, 0, words), word); });
  writeBytes(std::as_bytes(std::span(&word, 1)).first(size() - words), words);
}

void Buffer::copyFrom(const Buffer& source) const {
  requireCopyable(*source.view_, *view_);
  if (source.size() != size()) refuse("cannot copy a buffer of {} bytes to one of {}", source.size(), size());
  if (size() == 0) return;
  writing(*view_, [&](Backend& backend) {
    source.view_->allocation->upload();
    backend.copy(source.view_->buffer, view_->buffer);
  });
}

uint32_t Buffer::counter() const {
  uint32_t value = 0;
  view_->device().use([&](Backend& backend) { backend.read(view_->counter(), reinterpret_cast<std::byte*>(&value)); });
  return value;
}

void Buffer::setCounter(uint32_t value) const {
  view_->device().use([&](Backend& backend) { backend.fill(view_->counter(), value); });
}

void Buffer::copyCounterTo(const Buffer& target, size_t offset) const {
  if (offset % 4 != 0) refuse("a counter is copied to a multiple of 4 bytes, not to {}", offset);
  const BufferRange word = part(*target.view_, offset, 4);
  BufferRange counter;
  view_->device().use([&](Backend&) { counter = view_->counter(); });
  requireCopyable(View{view_->counterMemory, counter}, *target.view_);
  writing(*target.view_, [&](Backend& backend) { backend.copy(counter, word); });
}

}  // namespace wavelane
