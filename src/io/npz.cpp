// NumPy's archives: ZIP files of .npy files, through minizip.
#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <algorithm>
#include <memory>

#include "io/codecs.h"
#include "io/memory_file.h"
#include "support/diagnostics.h"
#include "support/text.h"

namespace wavelane::io {
namespace {

constexpr std::string_view kSuffix = ".npy";

zlib_filefunc64_def callbacksFor(MemoryFile& file) {
  return {.zopen64_file = [](void* memory, const void*, int) { return memory; },
          .zread_file = [](void* memory, void*, void* to, uLong size) { return MemoryFile::at(memory).read(to, size); },
          .zwrite_file = [](void* memory, void*, const void* from,
                            uLong size) { return MemoryFile::at(memory).write(from, size); },
          .ztell64_file = [](void* memory, void*) -> ZPOS64_T { return MemoryFile::at(memory).position(); },
          .zseek64_file = [](void* memory, void*, ZPOS64_T offset, int origin) -> long {
            MemoryFile::at(memory).seek(offset, origin);
            return 0;
          },
          .zclose_file = [](void*, void*) { return 0; },
          .zerror_file = [](void*, void*) { return 0; },
          .opaque = &file};
}

struct Member {
  std::string fileName;
  unz_file_info64 info{};
  unz64_file_pos position{};

  bool isArray() const { return fileName.ends_with(kSuffix); }
  std::string arrayName() const { return fileName.substr(0, fileName.size() - kSuffix.size()); }
};

class ZipReader {
 public:
  explicit ZipReader(Contents contents) : file_(contents) {
    if (!textOf(contents).starts_with("PK")) throw InputError("it is not a NumPy .npz file");
    // An archive of nothing is only its last record, which minizip does not open.
    if (textOf(contents).starts_with("PK\5\6")) return;
    zlib_filefunc64_def callbacks = callbacksFor(file_);
    zip_.reset(unzOpen2_64("", &callbacks));
    if (!zip_) throw InputError("the archive is damaged or truncated");
    for (int status = unzGoToFirstFile(zip_.get()); status != UNZ_END_OF_LIST_OF_FILE;
         status = unzGoToNextFile(zip_.get())) {
      check(status == UNZ_OK);
      members_.push_back(currentMember());
    }
  }

  const std::vector<Member>& members() const { return members_; }

  /// The member's file, or else its bytes as the archive has compressed them.
  Bytes read(const Member& member, bool compressed = false) {
    // Deflate packs no more tightly, so a larger size is refused before any memory is taken.
    constexpr uint64_t kMaxRatio = 1032;
    const unz_file_info64& info = member.info;
    if ((info.flag & 1) != 0) throw InputError("the archive is encrypted");
    if (info.compression_method != 0 && info.compression_method != Z_DEFLATED) {
      throw InputError("the archive is neither stored nor deflated, as NumPy's are");
    }
    check(info.compressed_size <= file_.size() && info.uncompressed_size / kMaxRatio <= info.compressed_size);
    const uint64_t size = compressed ? info.compressed_size : info.uncompressed_size;
    checkArrayBytes(static_cast<double>(size));
    check(unzGoToFilePos64(zip_.get(), &member.position) == UNZ_OK);
    check(unzOpenCurrentFile2(zip_.get(), nullptr, nullptr, compressed ? 1 : 0) == UNZ_OK);
    Bytes bytes(size);
    check(size == 0 || unzReadCurrentFile(zip_.get(), bytes.data(), size) == static_cast<int>(size));
    // This compares the checksum.
    check(unzCloseCurrentFile(zip_.get()) == UNZ_OK);
    return bytes;
  }

 private:
  static void check(bool good) {
    if (!good) throw InputError("the archive is damaged");
  }

  Member currentMember() {
    Member member;
    check(unzGetCurrentFileInfo64(zip_.get(), &member.info, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK);
    std::string& name = member.fileName;
    name.resize(member.info.size_filename);
    check(unzGetCurrentFileInfo64(zip_.get(), nullptr, name.data(), name.size(), nullptr, 0, nullptr, 0) == UNZ_OK);
    check(unzGetFilePos64(zip_.get(), &member.position) == UNZ_OK);
    return member;
  }

  MemoryFile file_;
  std::unique_ptr<void, decltype(&unzClose)> zip_{nullptr, unzClose};
  std::vector<Member> members_;
};

class ZipWriter {
 public:
  ZipWriter() {
    zlib_filefunc64_def callbacks = callbacksFor(file_);
    zip_.reset(zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, &callbacks));
    if (!zip_) throw std::bad_alloc();
  }

  void add(const std::string& fileName, Contents contents) {
    // A fixed date, so that the same arrays give the same archive.
    const zip_fileinfo date{.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    write(fileName, date, Z_DEFLATED, contents, false);
    check(zipCloseFileInZip(zip_.get()));
  }

  void copy(const Member& member, Contents compressed) {
    const zip_fileinfo date{.dosDate = member.info.dosDate};
    write(member.fileName, date, static_cast<int>(member.info.compression_method), compressed, true);
    check(zipCloseFileInZipRaw64(zip_.get(), member.info.uncompressed_size, member.info.crc));
  }

  Bytes finish() {
    check(close(zip_.release()));
    return file_.takeWritten();
  }

 private:
  static int close(void* zip) { return zipClose(zip, nullptr); }

  static void check(int status) {
    if (status != ZIP_OK) throw InputError("the archive could not be made");
  }

  void write(const std::string& fileName, const zip_fileinfo& date, int method, Contents bytes, bool compressed) {
    constexpr uLong kNamesAreUtf8 = 1 << 11;
    if (fileName.size() > UINT16_MAX) throw InputError("an array's name is too long");
    check(zipOpenNewFileInZip4_64(zip_.get(), fileName.c_str(), &date, nullptr, 0, nullptr, 0, nullptr, method,
                                  Z_BEST_SPEED, compressed ? 1 : 0, -MAX_WBITS, DEF_MEM_LEVEL, Z_DEFAULT_STRATEGY,
                                  nullptr, 0, 0, kNamesAreUtf8, 0));
    check(zipWriteInFileInZip(zip_.get(), bytes.data(), bytes.size()));
  }

  MemoryFile file_;
  std::unique_ptr<void, decltype(&close)> zip_{nullptr, close};
};

std::vector<std::string> arrayNames(const ZipReader& zip) {
  std::vector<std::string> names;
  for (const Member& member : zip.members()) {
    if (member.isArray()) names.push_back(member.arrayName());
  }
  return names;
}

}  // namespace

std::vector<std::string> namesInNpz(Contents archive) { return arrayNames(ZipReader(archive)); }

Bytes extractFromNpz(Contents archive, std::string_view part, std::string_view name) {
  ZipReader zip(archive);
  const std::vector<std::string> names = arrayNames(zip);
  if (names.empty()) throw InputError("it holds no arrays");
  std::string wanted(part);
  if (part.empty()) wanted = names.size() == 1 ? names[0] : name;
  const auto found = std::ranges::find(zip.members(), wanted + std::string(kSuffix), &Member::fileName);
  if (found != zip.members().end()) return zip.read(*found);
  if (!part.empty()) refuse("it has no array '{}', only {:.400}{}", part, joined(names), suggestName(wanted, names));
  refuse("it has the arrays {:.400}; name one after a colon, as in .npz:{}", joined(names), names[0]);
}

Bytes encodeNpz(const std::map<std::string, Bytes>& arrays, Contents earlier) {
  ZipWriter zip;
  if (!earlier.empty()) {
    ZipReader kept(earlier);
    for (const Member& member : kept.members()) {
      if (!member.isArray() || !arrays.contains(member.arrayName())) zip.copy(member, kept.read(member, true));
    }
  }
  for (const auto& [name, file] : arrays) zip.add(name + std::string(kSuffix), file);
  return zip.finish();
}

}  // namespace wavelane::io
