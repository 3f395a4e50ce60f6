// JPEG, through libjpeg-turbo.
#include <cstdio>
// jpeglib.h needs FILE to be declared first.
#include <jerror.h>
#include <jpeglib.h>

#include <optional>
#include <utility>

#include "io/pictures/exif.h"
#include "io/pictures/pictures.h"

namespace wavelane::io {
namespace {

constexpr int kExifMarker = JPEG_APP0 + 1;  ///< XMP has it too.
constexpr int kProfileMarker = JPEG_APP0 + 2;

[[noreturn]] void fail(j_common_ptr codec) {
  const int code = codec->err->msg_code;
  if (code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
  if (code == JWRN_JPEG_EOF || code == JERR_INPUT_EOF) throw InputError(kTruncated);
  char cause[JMSG_LENGTH_MAX];
  codec->err->format_message(codec, cause);
  refuse("the JPEG is damaged or of a rare kind: {}", cause);
}

/// libjpeg warns both of harmless oddities and of texels that it has had to make up.
void warn(j_common_ptr codec, int level) {
  const int code = codec->err->msg_code;
  const bool isHarmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                          code == JWRN_NOT_SEQUENTIAL;
  if (level < 0 && !isHarmless) fail(codec);
}

/// Each scan costs a pass over the whole picture, and takes only a few bytes of the file.
void limitScans(j_common_ptr codec) {
  constexpr int kMaxScans = 500;
  if (reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number > kMaxScans) {
    refuse("the JPEG is over the limit of {} scans", kMaxScans);
  }
}

/// libjpeg's state for reading or for writing.
template <class State>
struct Codec : State {
  Codec() : State{} {
    this->err = jpeg_std_error(&errors);
    errors.error_exit = fail;
    errors.emit_message = warn;
  }
  Codec(const Codec&) = delete;
  ~Codec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<State*>(this))); }

  jpeg_error_mgr errors{};
};

struct Decoder : Codec<jpeg_decompress_struct> {
  /// Reads as far as the first scan.
  explicit Decoder(Contents contents) {
    jpeg_create_decompress(this);
    progress = &monitor;
    jpeg_mem_src(this, reinterpret_cast<const uint8_t*>(contents.data()), contents.size());
    for (const int marker : {kExifMarker, kProfileMarker, JPEG_COM}) jpeg_save_markers(this, marker, UINT16_MAX);
    jpeg_read_header(this, TRUE);
  }

  bool isCmyk() const { return jpeg_color_space == JCS_CMYK || jpeg_color_space == JCS_YCCK; }

  jpeg_progress_mgr monitor{limitScans};
};

Contents dataOf(const jpeg_marker_struct& marker) { return std::as_bytes(std::span(marker.data, marker.data_length)); }

bool isExif(const jpeg_marker_struct& marker) {
  return marker.marker == kExifMarker && textOf(dataOf(marker)).starts_with(kExifName);
}

uint32_t orientationIn(const Decoder& decoder) {
  for (const jpeg_marker_struct* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    if (isExif(*marker)) return exifOrientation(dataOf(*marker));
  }
  return kUpright;
}

/// Files hold the inks inverted, so that 255 is none.
void cmykToRgba(std::span<uint8_t> texels) {
  for (size_t at = 0; at < texels.size(); at += 4) {
    const int black = std::exchange(texels[at + 3], 255);
    for (uint8_t& ink : texels.subspan(at, 3)) ink = (ink * black + 127) / 255;
  }
}

/// Exif, XMP, comments and the colour profile.
void copyMarkers(const Decoder& decoder, jpeg_compress_struct& encoder) {
  for (const jpeg_marker_struct* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    const Contents data = dataOf(*marker);
    const bool isProfileOfRgbOrGrey = textOf(data).starts_with("ICC_PROFILE") && !decoder.isCmyk();
    if (marker->marker == kProfileMarker && !isProfileOfRgbOrGrey) continue;
    const Bytes copy = isExif(*marker) ? exifAfterEditing(data) : Bytes(data.begin(), data.end());
    jpeg_write_marker(&encoder, marker->marker, numbersIn<uint8_t>(copy).data(), copy.size());
  }
}

/// Collects what libjpeg writes.
struct Destination : jpeg_destination_mgr {
  Destination() : jpeg_destination_mgr{} {
    init_destination = [](j_compress_ptr encoder) { of(encoder).grow(); };
    empty_output_buffer = [](j_compress_ptr encoder) -> boolean {
      of(encoder).grow();
      return TRUE;
    };
    term_destination = [](j_compress_ptr encoder) {
      of(encoder).file.resize(of(encoder).file.size() - encoder->dest->free_in_buffer);
    };
  }

  static Destination& of(j_compress_ptr encoder) { return *static_cast<Destination*>(encoder->dest); }

  void grow() {
    const size_t filled = file.size();
    file.resize(2 * filled + 4096);
    next_output_byte = &numbersIn<uint8_t>(file)[filled];
    free_in_buffer = file.size() - filled;
  }

  Bytes file;
};

}  // namespace

Image decodeJpeg(Contents contents) {
  Decoder decoder(contents);
  const uint32_t orientation = orientationIn(decoder);
  Image image = blankPicture(Format::R8G8B8A8_UNORM, decoder.image_width, decoder.image_height,
                             decoder.jpeg_color_space == JCS_GRAYSCALE ? 1 : 3);
  const std::span texels = numbersIn<uint8_t>(image.bytes);
  decoder.out_color_space = decoder.isCmyk() ? JCS_CMYK : JCS_EXT_RGBA;
  jpeg_start_decompress(&decoder);
  while (decoder.output_scanline < decoder.output_height) {
    JSAMPROW row = &texels[size_t{4} * image.size[0] * decoder.output_scanline];
    jpeg_read_scanlines(&decoder, &row, 1);
  }
  jpeg_finish_decompress(&decoder);
  if (decoder.isCmyk()) {
    cmykToRgba(texels);
    image.leftOut = "its CMYK inks";
  }
  return upright(std::move(image), orientation);
}

Bytes encodeJpeg(const Pixels& pixels) {
  constexpr int kQuality = 95;
  Destination destination;
  Codec<jpeg_compress_struct> encoder;
  jpeg_create_compress(&encoder);
  encoder.dest = &destination;
  encoder.image_width = pixels.width;
  encoder.image_height = pixels.height;
  encoder.input_components = static_cast<int>(pixels.channels);
  encoder.in_color_space = pixels.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&encoder);
  jpeg_set_quality(&encoder, kQuality, TRUE);
  // Colour keeps its full resolution.
  encoder.comp_info[0].h_samp_factor = 1;
  encoder.comp_info[0].v_samp_factor = 1;
  std::optional<Decoder> original;
  if (!pixels.original.empty()) {
    original.emplace(pixels.original);
    encoder.density_unit = original->density_unit;
    encoder.X_density = original->X_density;
    encoder.Y_density = original->Y_density;
  }
  jpeg_start_compress(&encoder, TRUE);
  if (original) copyMarkers(*original, encoder);
  const std::span samples = numbersIn<uint8_t>(pixels.bytes);
  while (encoder.next_scanline < pixels.height) {
    auto* row = const_cast<JSAMPROW>(&samples[size_t{pixels.channels} * pixels.width * encoder.next_scanline]);
    jpeg_write_scanlines(&encoder, &row, 1);
  }
  jpeg_finish_compress(&encoder);
  return std::move(destination.file);
}

}  // namespace wavelane::io
