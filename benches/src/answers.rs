//! The known-answer tests that come before any timing.
//!
//! A contestant encrypts one block 1,000 times over, and must end where the standard cipher does. That vouches for
//! every block along the way, and so gives 1,000 known pairs with which to test calls of any length, both ways.

use anyhow::{Result, bail, ensure};

use crate::cipher::Cipher;
use crate::worker::Worker;

const ANSWERS: &str = include_str!("answers.tsv");
/// Lengths that leave something over for each narrower path of code that takes many blocks at once.
const ODD_LENGTHS: [usize; 3] = [3, 127, 1023];

/// How a contestant lays out a key or a block, compared with today's libraries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Order {
    #[default]
    Usual,
    /// As the hex of Serpent's submission.
    Reversed,
    /// The bytes of each 32-bit word are reversed.
    SwappedWords,
}

impl Order {
    const ALL: [Order; 3] = [Order::Usual, Order::Reversed, Order::SwappedWords];

    fn hex(self, mut bytes: Vec<u8>) -> String {
        match self {
            Order::Usual => {}
            Order::Reversed => bytes.reverse(),
            Order::SwappedWords => bytes.chunks_mut(4).for_each(<[u8]>::reverse),
        }
        hex::encode(bytes)
    }
}

/// The orders of keys and of blocks. The test data is rearranged, so that converting is never timed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Layout {
    key: Order,
    block: Order,
}

impl Layout {
    fn key(self, bits: u32) -> String {
        self.key.hex((0..(bits / 8) as u8).collect())
    }

    fn plaintext(self) -> String {
        self.block
            .hex((0..16).map(|position| 0x11 * position).collect())
    }

    /// The plaintext encrypted once, and 1,000 times.
    fn answers(self, cipher: Cipher, bits: u32) -> [String; 2] {
        let fields = ANSWERS
            .lines()
            .map(|line| line.split('\t').collect::<Vec<_>>())
            .find(|fields| {
                Cipher::named(fields[0]) == Some(cipher) && fields[1].parse() == Ok(bits)
            })
            .expect("an answer for each cipher and key size");
        [2, 3].map(|field| self.block.hex(hex::decode(fields[field]).expect("hex")))
    }
}

/// Finds out which cipher a package is, and in which layout.
pub(crate) fn identify(worker: &Worker) -> Result<(Cipher, Layout)> {
    let layouts = Order::ALL
        .map(|key| Order::ALL.map(|block| Layout { key, block }))
        .concat();
    let question =
        |layout: &Layout| format!("apply encrypt 1 {} {}", layout.key(128), layout.plaintext());
    let replies = worker.ask(&layouts.iter().map(question).collect::<Vec<_>>())?;
    for (layout, reply) in layouts.into_iter().zip(replies) {
        if let Some(cipher) = Cipher::ALL
            .into_iter()
            .find(|&cipher| layout.answers(cipher, 128)[0] == reply)
        {
            return Ok((cipher, layout));
        }
    }
    bail!("wrong: in no byte order does it give the known answer of any of the five finalists")
}

/// Tests one key size, on calls of each of these lengths in blocks.
pub(crate) fn check(
    worker: &Worker,
    cipher: Cipher,
    layout: Layout,
    bits: u32,
    lengths: &[usize],
) -> Result<()> {
    let lengths = [lengths, &ODD_LENGTHS].concat();
    let mut commands = vec![format!("chain {} {}", layout.key(bits), layout.plaintext())];
    commands.extend(lengths.iter().map(|blocks| format!("agree {blocks}")));
    let replies = worker.ask(&commands)?;
    let [once, last] = layout.answers(cipher, bits);
    let (our_once, our_last) = replies[0].split_once(' ').unwrap_or_default();
    ensure!(
        our_once == once,
        "wrong: under a {bits}-bit key it gives {our_once}, and the known answer is {once}"
    );
    ensure!(
        our_last == last,
        "wrong: under a {bits}-bit key 1,000 encryptions give {our_last}, and the known answer is {last}"
    );
    for (blocks, reply) in lengths.iter().zip(&replies[1..]) {
        ensure!(
            reply == "ok",
            "wrong: under a {bits}-bit key it {reply} {} bytes incorrectly",
            16 * blocks
        );
    }
    Ok(())
}
