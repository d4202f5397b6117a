//! Illegal positions of king and rook against king, with White to move (Muggleton, Bain, Hayes-Michie
//! and Michie 1989).

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::class;
use crate::classify::Examples;

/// Whether pieces share a square, the kings touch, or Black is in check. A position is the file and
/// rank of the white king, of the rook and of the black king.
pub fn is_illegal(position: [u8; 6]) -> bool {
    let [king, rook, black] = [0, 2, 4].map(|at| [position[at], position[at + 1]]);
    let checks = |line: usize| {
        let along = 1 - line;
        let gap = rook[along].min(black[along]) + 1..rook[along].max(black[along]);
        rook[line] == black[line] && !(king[line] == rook[line] && gap.contains(&king[along]))
    };
    let kings_touch = (0..2).all(|axis| king[axis].abs_diff(black[axis]) <= 1);
    king == rook || kings_touch || checks(0) || checks(1)
}

/// Uniformly random positions `board(WKf,WKr,WRf,WRr,BKf,BKr)`, from 0 to 7, with `pos` for illegal.
/// With one seed, a smaller set is the beginning of a larger one.
pub fn king_rook_king(count: usize, seed: u64) -> Examples {
    let (mut examples, mut random) = (Examples::default(), Pcg64::seed_from_u64(seed));
    for _ in 0..count {
        let position = [(); 6].map(|()| random.random_range(0..8u8));
        let bank = &mut examples.bank;
        let arguments = position.map(|coordinate| {
            let symbol = bank.signature.intern(&coordinate.to_string(), 0);
            bank.apply(symbol, &[])
        });
        let board = bank.signature.intern("board", arguments.len());
        let term = bank.apply(board, &arguments);
        examples.push(class(is_illegal(position)), term);
    }
    examples
}
