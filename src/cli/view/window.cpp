// With X11, whose library is loaded only when a window opens, so that nothing else needs it.
#include "cli/view/window.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <dlfcn.h>

#include "wavelane/error.h"

namespace wavelane::cli {
namespace {

constexpr int kDepth = 24;

[[noreturn]] void cannotOpen(const std::string& cause) {
  throw DeviceError("cannot open a window: " + cause + "; --frames N with -o PATTERN needs none");
}

void* xlibFunction(const char* name) {
  static void* const library = dlopen("libX11.so.6", RTLD_NOW);
  if (library == nullptr) cannotOpen("libX11 is not installed");
  return dlsym(library, name);
}

#define XLIB(name) reinterpret_cast<decltype(&(name))>(xlibFunction(#name))

}  // namespace

struct Window::Native {
  ~Native() {
    if (display != nullptr) XLIB(XCloseDisplay)(display);
  }

  Display* display = XLIB(XOpenDisplay)(nullptr);
  ::Window window = 0;
  Atom closeRequest = 0;
};

Window::Window(const std::string& title, Size2 size) : native_(std::make_unique<Native>()), state_{.size = size} {
  Display* display = native_->display;
  if (display == nullptr) cannotOpen("there is no X display");
  if (DefaultDepth(display, DefaultScreen(display)) != kDepth) cannotOpen("the display does not have 24-bit colour");
  const ::Window window =
      XLIB(XCreateSimpleWindow)(display, DefaultRootWindow(display), 0, 0, size[0], size[1], 0, 0, 0);
  native_->window = window;
  native_->closeRequest = XLIB(XInternAtom)(display, "WM_DELETE_WINDOW", False);
  XLIB(XSetWMProtocols)(display, window, &native_->closeRequest, 1);
  XLIB(XStoreName)(display, window, title.c_str());
  XLIB(XSelectInput)(display, window,
                     StructureNotifyMask | KeyPressMask | ButtonPressMask | ButtonReleaseMask | PointerMotionMask);
  XLIB(XMapWindow)(display, window);
}

Window::~Window() = default;

const WindowState& Window::poll() {
  state_.typed.clear();
  state_.wheel = 0;
  while (XLIB(XPending)(native_->display) > 0) {
    XEvent event;
    XLIB(XNextEvent)(native_->display, &event);
    if (event.type == ConfigureNotify) {
      state_.size = {static_cast<uint32_t>(event.xconfigure.width), static_cast<uint32_t>(event.xconfigure.height)};
    } else if (event.type == MotionNotify) {
      state_.pointer = {event.xmotion.x, event.xmotion.y};
    } else if (event.type == ButtonPress || event.type == ButtonRelease) {
      const unsigned button = event.xbutton.button;
      const bool pressed = event.type == ButtonPress;
      if (button == Button1 || button == Button3) state_.buttons[button == Button1 ? 0 : 1] = pressed;
      if (pressed && (button == Button4 || button == Button5)) state_.wheel += button == Button4 ? 1 : -1;
    } else if (event.type == KeyPress) {
      char text[8];
      state_.typed.append(text, XLIB(XLookupString)(&event.xkey, text, sizeof(text), nullptr, nullptr));
    } else if (event.type == ClientMessage) {
      state_.closed |= static_cast<Atom>(event.xclient.data.l[0]) == native_->closeRequest;
    }
  }
  return state_;
}

void Window::show(std::span<uint32_t> pixels, std::span<const std::string> lines) {
  constexpr int kLineHeight = 13;  // Of the server's default font.
  Display* display = native_->display;
  const int screen = DefaultScreen(display);
  GC context = DefaultGC(display, screen);
  const auto [width, height] = state_.size;

  // Composed off screen, so that the text does not flicker.
  const Pixmap page = XLIB(XCreatePixmap)(display, native_->window, width, height, kDepth);
  XImage* image = XLIB(XCreateImage)(display, DefaultVisual(display, screen), kDepth, ZPixmap, 0,
                                     reinterpret_cast<char*>(pixels.data()), width, height, 32, 0);
  XLIB(XPutImage)(display, page, context, image, 0, 0, 0, 0, width, height);
  image->data = nullptr;
  XDestroyImage(image);
  XLIB(XSetForeground)(display, context, 0xffffff);
  XLIB(XSetBackground)(display, context, 0x202020);
  int baseline = 2;
  for (const std::string& line : lines) {
    XLIB(XDrawImageString)(display, page, context, 4, baseline += kLineHeight, line.data(),
                           static_cast<int>(line.size()));
  }
  XLIB(XCopyArea)(display, page, native_->window, context, 0, 0, width, height, 0, 0);
  XLIB(XFreePixmap)(display, page);
  XLIB(XSync)(display, False);
}

}  // namespace wavelane::cli
