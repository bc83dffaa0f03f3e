//! The key schedules of the other finalists, from their specifications: the tables that their programs leave open.

use std::array;

pub type Tables = Vec<(String, Vec<u32>)>;

pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_le_bytes(word))
        .collect()
}

/// Multiplication in GF(256), modulo x^8 + `modulus`.
fn times(mut a: u8, b: u8, modulus: u8) -> u8 {
    (0..8).fold(0, |product, bit| {
        let term = a * (b >> bit & 1);
        a = a << 1 ^ (modulus * (a >> 7));
        product ^ term
    })
}

pub fn rc6(key: &[u8]) -> Tables {
    let mut l = words(key);
    let mut s: Vec<u32> = (0..44)
        .map(|i: u32| i.wrapping_mul(0x9e37_79b9).wrapping_add(0xb7e1_5163))
        .collect();
    let (mut a, mut b) = (0_u32, 0_u32);
    for step in 0..3 * 44 {
        let (i, j) = (step % 44, step % l.len());
        a = s[i].wrapping_add(a).wrapping_add(b).rotate_left(3);
        b = l[j]
            .wrapping_add(a)
            .wrapping_add(b)
            .rotate_left(a.wrapping_add(b));
        (s[i], l[j]) = (a, b);
    }
    vec![("K".into(), s)]
}

/// With the tweak of the second round.
pub fn mars(key: &[u8], sbox: &[u32]) -> Tables {
    let mut t = words(key);
    t.push(t.len() as u32);
    t.resize(15, 0);
    let mut k = Vec::new();
    for j in 0..4 {
        for i in 0..15 {
            t[i] ^= (t[(i + 8) % 15] ^ t[(i + 13) % 15]).rotate_left(3) ^ (4 * i as u32 + j);
        }
        for i in (0..15).cycle().take(60) {
            t[i] = t[i]
                .wrapping_add(sbox[t[(i + 14) % 15] as usize % 512])
                .rotate_left(9);
        }
        k.extend((0..10).map(|i| t[4 * i % 15]));
    }
    for i in (5..36).step_by(2) {
        // A multiplier has its bits 2 to 30 changed where they lie strictly inside ten equal bits.
        let w = k[i] | 3;
        let runs = (0..23).filter(|start| matches!(w >> start & 0x3ff, 0 | 0x3ff));
        let mask = runs.fold(0, |mask, start| mask | 0x1fe << start) & !3;
        k[i] = w ^ (sbox[265 + k[i] as usize % 4].rotate_left(k[i - 1]) & mask);
    }
    vec![("K".into(), k)]
}

pub fn rijndael(key: &[u8]) -> Tables {
    let times = |a, b| times(a, b, 0x1b);
    let powers: Vec<u8> = std::iter::successors(Some(1), |&power| Some(times(power, 3)))
        .take(256)
        .collect();
    let mut sbox = [0x63; 256];
    for exponent in 0..255 {
        let inverse = powers[255 - exponent];
        sbox[usize::from(powers[exponent])] =
            (0..5).fold(0x63, |sum, turn| sum ^ inverse.rotate_left(turn));
    }
    let substitute =
        |word: u32| u32::from_le_bytes(word.to_le_bytes().map(|byte| sbox[usize::from(byte)]));

    let mut k = words(key);
    let (length, mut constant) = (k.len(), 1);
    for i in length..4 * (length + 7) {
        let mut previous = k[i - 1];
        if i % length == 0 {
            previous = substitute(previous.rotate_right(8)) ^ u32::from(constant);
            constant = times(constant, 2);
        }
        k.push(k[i - length] ^ previous);
    }
    let mut tables = vec![("K".into(), k)];
    for row in 0..4 {
        let table = |column: [u8; 4]| {
            sbox.map(|s| u32::from_le_bytes(column.map(|c| times(s, c))).rotate_left(8 * row))
        };
        tables.push((format!("T{row}"), table([2, 1, 1, 3]).into()));
        tables.push((format!("L{row}"), table([1, 0, 0, 0]).into()));
    }
    tables
}

/// Twofish's permutation q0 or q1.
fn q(which: usize, x: u8) -> u8 {
    const NIBBLES: [[u64; 4]; 2] = [
        [
            0x817d_6f32_0b59_eca4,
            0xecb8_1235_f4a6_709d,
            0xba5e_6d90_c8f3_2471,
            0xd7f4_126e_9b30_85ca,
        ],
        [
            0x28bd_f76e_3194_0ac5,
            0x1e2b_4c37_6da5_f908,
            0x4c75_169a_0ed8_2b3f,
            0xb951_c3de_647f_208a,
        ],
    ];
    let look_up =
        |table: usize, nibble: u8| (NIBBLES[which][table] >> (60 - 4 * nibble) & 15) as u8;
    let stage = |(a, b): (u8, u8), first: usize| {
        (
            look_up(first, a ^ b),
            look_up(first + 1, (a ^ b >> 1 ^ b << 3 ^ a << 3) & 15),
        )
    };
    let (a, b) = stage(stage((x >> 4, x & 15), 0), 2);
    b << 4 | a
}

/// What one byte of the input contributes to Twofish's function h.
fn h_column(byte: usize, x: u8, list: &[[u8; 4]]) -> u32 {
    const BEFORE_WORD: [[usize; 4]; 4] = [[0, 0, 1, 1], [0, 1, 0, 1], [1, 1, 0, 0], [1, 0, 0, 1]];
    const MDS_COLUMNS: [[u8; 4]; 4] = [
        [0x01, 0x5b, 0xef, 0xef],
        [0xef, 0xef, 0x5b, 0x01],
        [0x5b, 0xef, 0x01, 0xef],
        [0x5b, 0x01, 0xef, 0x5b],
    ];
    let y = list
        .iter()
        .zip(BEFORE_WORD)
        .rev()
        .fold(x, |y, (word, which)| q(which[byte], y) ^ word[byte]);
    u32::from_le_bytes(MDS_COLUMNS[byte].map(|entry| times(entry, q(1 - byte % 2, y), 0x69)))
}

pub fn twofish(key: &[u8]) -> Tables {
    const RS: [u64; 4] = [
        0x01a4_5587_5a58_db9e,
        0xa456_82f3_1ec6_68e5,
        0x02a1_fcc1_47ae_3d19,
        0xa455_875a_58db_9e03,
    ];
    let h = |x: u8, first: usize| {
        let list: Vec<[u8; 4]> = key
            .as_chunks()
            .0
            .iter()
            .skip(first)
            .step_by(2)
            .copied()
            .collect();
        (0..4).fold(0, |sum, byte| sum ^ h_column(byte, x, &list))
    };
    let pair = |i: u8| {
        let (a, b) = (h(2 * i, 0), h(2 * i + 1, 1).rotate_left(8));
        [
            a.wrapping_add(b),
            a.wrapping_add(b).wrapping_add(b).rotate_left(9),
        ]
    };
    let code = |group: &[u8]| {
        array::from_fn(|row| {
            RS[row]
                .to_be_bytes()
                .iter()
                .zip(group)
                .fold(0, |sum, (&a, &b)| sum ^ times(a, b, 0x4d))
        })
    };
    let list: Vec<[u8; 4]> = key.chunks(8).rev().map(code).collect();
    let column = |byte| {
        (
            format!("M{byte}"),
            (0..=255).map(|x| h_column(byte, x, &list)).collect(),
        )
    };
    (0..4)
        .map(column)
        .chain([("K".into(), (0..20).flat_map(pair).collect())])
        .collect()
}
