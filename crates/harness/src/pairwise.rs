//! A sample of a product of dimensions in which any two values of any two dimensions meet.

/// Each row has an index into every dimension. The same sizes always give the same rows, and the
/// first row is all zeros.
pub fn rows<const N: usize>(sizes: [usize; N]) -> Vec<[usize; N]> {
    let widest = sizes.into_iter().max().unwrap_or(0);
    let slot = |a: usize, x: usize, b: usize, y: usize| ((a * widest + x) * N + b) * widest + y;
    let mut has_met = vec![false; (N * widest).pow(2)];
    let mut rows = Vec::new();
    let pairs = (0..N)
        .flat_map(|a| (a.min(N - 1)..N).map(move |b| (a, b)))
        .filter(|(a, b)| a < b || N == 1);
    for (a, b) in pairs {
        for (x, y) in (0..sizes[a]).flat_map(|x| (0..sizes[b]).map(move |y| (x, y))) {
            if has_met[slot(a, x, b, y)] || a == b && x != y {
                continue;
            }
            let mut row = [None; N];
            (row[a], row[b]) = (Some(x), Some(y));
            for free in 0..N {
                let unmet = |value: &usize| {
                    (0..N)
                        .filter(|other| {
                            row[*other].is_some_and(|it| !has_met[slot(free, *value, *other, it)])
                        })
                        .count()
                };
                // Ties rotate, so that no value is left for the end.
                let values = (0..sizes[free]).rev().map(|value| (value + rows.len()) % sizes[free]);
                row[free] = row[free].or_else(|| values.max_by_key(unmet));
            }
            let row = row.map(|value| value.unwrap_or(0));
            (0..N * N).for_each(|pair| {
                has_met[slot(pair / N, row[pair / N], pair % N, row[pair % N])] = true
            });
            rows.push(row);
        }
    }
    rows
}

/// Sweeps several dimensions at once, pairwise, and binds each name to this point's value:
/// `pairwise!(t; qos = 0..=1, retain = [false, true], length = [0, 1, 100]);`
#[macro_export]
macro_rules! pairwise {
    ($t:expr; $($name:ident = $items:expr),+ $(,)?) => {
        $(let mut $name = Vec::from_iter($items);)+
        let mut row = $t.each_row([$($name.len()),+]).into_iter();
        $(let $name = $t.each(&stringify!($name).replace('_', " "), [$name.swap_remove(row.next().unwrap_or(0))]);)+
    };
}

#[cfg(test)]
mod tests {
    use super::rows;

    #[test]
    fn every_two_values_meet_in_far_fewer_rows_than_the_product() {
        let sizes = [2, 7, 3, 2, 2, 5];
        let rows = rows(sizes);
        for (a, b) in (0..6).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let met: std::collections::BTreeSet<_> =
                rows.iter().map(|row| (row[a], row[b])).collect();
            assert_eq!(met.len(), sizes[a] * sizes[b]);
        }
        assert_eq!(rows[0], [0; 6]);
        assert!(rows.len() < 50, "{}", rows.len());
    }

    #[test]
    fn one_dimension_is_swept_whole() {
        assert_eq!(rows([3]), [[0], [1], [2]]);
    }
}
