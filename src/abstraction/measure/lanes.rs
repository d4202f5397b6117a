//! Small arrays, built in a way that the compiler reliably inlines and vectorises. It does not always
//! inline `std::array::from_fn` and `map`, which then cost more than all the measures together.

/// The array whose element `lane` is `element(lane)`.
#[inline(always)]
pub fn from_fn<T: Copy + Default, const N: usize>(mut element: impl FnMut(usize) -> T) -> [T; N] {
    let (mut array, mut lane) = ([T::default(); N], 0);
    while lane < N {
        array[lane] = element(lane);
        lane += 1;
    }
    array
}

pub trait Each<T, const N: usize> {
    /// Like `map`.
    fn each<U: Copy + Default>(self, change: impl FnMut(T) -> U) -> [U; N];
}

impl<T: Copy, const N: usize> Each<T, N> for [T; N] {
    #[inline(always)]
    fn each<U: Copy + Default>(self, mut change: impl FnMut(T) -> U) -> [U; N] {
        from_fn(
            #[inline(always)]
            |lane| change(self[lane]),
        )
    }
}

/// How many lanes are true.
#[inline(always)]
pub fn count<const N: usize>(lanes: [bool; N]) -> u8 {
    lanes.iter().fold(0, |sum, &lane| sum + u8::from(lane))
}
