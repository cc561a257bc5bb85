//! Which part of a drawing is in view.

use liftlab::protocol::{Drawing, Rect};

const MARGIN: f64 = 14.0;
const SCALES: (f64, f64) = (0.08, 2.5);
/// A drawing first appears at a size that can be read, even if it then does not fit.
const READABLE: (f64, f64) = (0.7, 1.15);

/// A point of the drawing is shown at `scale` times itself, plus `x` and `y`.
#[derive(Clone, Copy, PartialEq)]
pub struct Camera {
    pub x: f64,
    pub y: f64,
    pub scale: f64,
    /// The size of the view.
    pub size: (f64, f64),
}

impl Default for Camera {
    fn default() -> Self {
        Camera { x: 0.0, y: 0.0, scale: 1.0, size: (0.0, 0.0) }
    }
}

impl Camera {
    pub fn at_start(drawing: &Drawing, size: (f64, f64)) -> Self {
        let camera = Camera::within(drawing, size, READABLE);
        let is_too_wide = camera.scale * f64::from(drawing.width) > size.0;
        let header =
            drawing.loops.first().and_then(|first| drawing.nodes.iter().find(|node| node.block == first.header));
        match header.or(drawing.nodes.first()).filter(|_| is_too_wide) {
            Some(first) => Camera { x: size.0 / 2.0 - camera.scale * middle(first.rect).0, ..camera },
            None => camera,
        }
    }

    pub fn fitting(drawing: &Drawing, size: (f64, f64)) -> Self {
        Camera::within(drawing, size, (SCALES.0, READABLE.1))
    }

    fn within(drawing: &Drawing, size: (f64, f64), (least, most): (f64, f64)) -> Self {
        let (width, height) = (f64::from(drawing.width), f64::from(drawing.height));
        let scale = ((size.0 - 2.0 * MARGIN) / width).min((size.1 - 2.0 * MARGIN) / height).clamp(least, most);
        Camera { x: (size.0 - scale * width) / 2.0, y: MARGIN, scale, size }
    }

    pub fn panned(self, dx: f64, dy: f64) -> Self {
        Camera { x: self.x + dx, y: self.y + dy, ..self }
    }

    /// The point of the view stays where it is.
    pub fn zoomed(self, factor: f64, (x, y): (f64, f64)) -> Self {
        let scale = (self.scale * factor).clamp(SCALES.0, SCALES.1);
        let ratio = scale / self.scale;
        Camera { x: x - (x - self.x) * ratio, y: y - (y - self.y) * ratio, scale, ..self }
    }

    pub fn centre(self) -> (f64, f64) {
        (self.size.0 / 2.0, self.size.1 / 2.0)
    }

    /// Shows `new` where `old` was shown.
    pub fn keeping(self, old: Rect, new: Rect) -> Self {
        let (old, new) = (middle(old), middle(new));
        self.panned(self.scale * (old.0 - new.0), self.scale * (old.1 - new.1))
    }

    /// Moves only if the rectangle is out of view.
    pub fn showing(self, rect: Rect) -> Self {
        let (x, y) = middle(rect);
        let centred = Camera { x: self.centre().0 - self.scale * x, y: self.centre().1 - self.scale * y, ..self };
        if self.sees(Rect { x: x as i32, y: y as i32, width: 0, height: 0 }, 0.0) { self } else { centred }
    }

    /// Whether any of a rectangle is in view, or within so many pixels of it.
    pub fn sees(self, rect: Rect, slack: f64) -> bool {
        let meets = |start: i32, length: i32, shift: f64, size: f64| {
            let start = shift + self.scale * f64::from(start);
            start < size + slack && start + self.scale * f64::from(length) > -slack
        };
        meets(rect.x, rect.width, self.x, self.size.0) && meets(rect.y, rect.height, self.y, self.size.1)
    }
}

fn middle(rect: Rect) -> (f64, f64) {
    (f64::from(rect.x) + f64::from(rect.width) / 2.0, f64::from(rect.y) + f64::from(rect.height) / 2.0)
}
