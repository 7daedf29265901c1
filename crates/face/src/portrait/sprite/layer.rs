//! What a mouth or a pair of lids changes in one still.

use image::{Pixel, Rgba};

/// A whole still that was saved again with loss differs by this much where nothing was redrawn.
const NOISE: u8 = 12;

pub(super) struct Layer(Vec<(u32, [u8; 4])>);

impl Layer {
    /// `picture` is of the size of `still`.
    pub fn new(still: &[[u8; 4]], picture: &[[u8; 4]]) -> Self {
        let is_whole = is_whole(still, picture);
        let pairs = still.iter().zip(picture);
        Self::between(
            still,
            pairs.map(|(&under, &over)| match (is_whole, over[3]) {
                (true, _) if (0..4).all(|i| under[i].abs_diff(over[i]) <= NOISE) => under,
                (true, _) => over,
                (false, _) => {
                    let mut both = Rgba(under);
                    both.blend(&Rgba(over));
                    both.0
                }
            }),
        )
    }

    pub fn between(before: &[[u8; 4]], after: impl IntoIterator<Item = [u8; 4]>) -> Self {
        let changed = (0..).zip(after).filter(|&(i, it)| it != before[i as usize]);
        Self(changed.collect())
    }

    pub fn draw(&self, canvas: &mut [[u8; 4]]) {
        (self.0.iter()).for_each(|&(index, pixel)| canvas[index as usize] = pixel);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

/// Whether `picture` is all of a face, and no mere part to lay over one.
pub(super) fn is_whole(still: &[[u8; 4]], picture: &[[u8; 4]]) -> bool {
    let area = |pixels: &[[u8; 4]]| pixels.iter().filter(|it| it[3] > 0).count();
    4 * area(picture) > 3 * area(still)
}
