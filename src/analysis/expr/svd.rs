//! Singular values and principal axes of a matrix of any length, in memory that depends only on its shorter side.
//!
//! One pass, which workers can share, sums the Gram matrix. That squares the condition number, so where the smallest
//! values would be noise, a second pass finds them from a QR factorisation.

use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};

use super::held::{Computation, Held};
use super::matmul::{Matrix, product};
use super::promotion::arithmetic;
use super::{Number, refusal};
use crate::model::{Array, ByteOrder, Cells, DType, Region, Selector, Slice, Tiling};
use crate::task::{self, WorkShare};
use crate::{Error, Result, human, limits};

const STEP_CELLS: u64 = 512 << 10;
const MIN_STEP_ROWS: u64 = 256;
/// Up to this condition number, the Gram matrix gives every singular value to about a part in a million.
const MAX_GRAM_CONDITION: f64 = 1e5;
/// With a longer side, a Gram matrix for each worker would take too much memory.
const MAX_SHARED_SIDE: u64 = 2048;

/// A real matrix with no fewer rows than columns.
struct Tall(Array);

struct SingularValues {
    /// The last two axes are those of each matrix.
    stack: Array,
    /// A complex matrix is taken as a real one of twice the size, which has each of its singular values twice.
    repeats: usize,
}

struct PrincipalAxes {
    centred: Array,
    count: usize,
}

/// Of each matrix in `stack`, which is real, from the largest.
pub fn singular_values(stack: &Array, repeats: usize) -> Result<Held> {
    let [outer @ .., rows, columns] = stack.shape() else { return Err(not_a_matrix("svdvals", stack)) };
    arithmetic(stack.dtype())?;
    let shape = [outer, &[rows.min(columns) / repeats as u64]].concat();
    limits::check_held("the singular values", Region::whole(&shape).cell_count())?;
    held(Rc::new(SingularValues { stack: stack.clone(), repeats }), stack, &shape)
}

/// A column for each of the first `count` axes of the rows of `centred`, which is a real matrix.
pub fn principal_axes(centred: &Array, count: u64) -> Result<Held> {
    let &[rows, columns] = centred.shape() else { return Err(not_a_matrix("pca", centred)) };
    if !(1..=rows.min(columns)).contains(&count) {
        return Err(refusal(format!("this matrix has from 1 to {} components", human::count(rows.min(columns)))));
    }
    limits::check_held("the principal axes", columns * count)?;
    held(Rc::new(PrincipalAxes { centred: centred.clone(), count: count as usize }), centred, &[columns, count])
}

pub fn not_a_matrix(name: &str, array: &Array) -> Error {
    refusal(format!("{name} needs a matrix, and this is {}", human::shape(array.shape())))
}

fn held(computation: Rc<dyn Computation>, source: &Array, shape: &[u64]) -> Result<Held> {
    let side = source.shape().iter().rev().take(2).copied().min().unwrap_or(0);
    if side > limits::DECOMPOSED_SIDE {
        let what = format!("a matrix of {}", human::shape(source.shape()));
        let limit = format!("{} on its shorter side; take a slice", human::count(limits::DECOMPOSED_SIDE));
        return Err(Error::Limit { what, limit });
    }
    // Reducing the Gram matrix runs at about a quarter of the speed of summing it.
    let operations = source.cell_count() as f64 * side as f64 + 5.0 * (side as f64).powi(3);
    let mut held = Held::new(computation, source, DType::F64, shape, operations);
    held.working_bytes = 2 * side * side * size_of::<f64>() as u64;
    Ok(held)
}

fn unconverged<E>(_: E) -> Error {
    refusal("the decomposition did not converge")
}

fn not_finite() -> Error {
    refusal("a matrix that holds NaN or infinity cannot be decomposed")
}

impl Tall {
    fn of(matrix: &Array) -> Self {
        Self(if matrix.shape()[0] < matrix.shape()[1] { matrix.transposed(&[1, 0]) } else { matrix.clone() })
    }

    fn side(&self) -> usize {
        self.0.shape()[1] as usize
    }

    fn bands(&self, min_rows: u64) -> Tiling {
        Tiling::flat(self.0.whole(), STEP_CELLS.max(min_rows * self.side() as u64))
    }

    fn max_shares(&self) -> u64 {
        if self.side() as u64 > MAX_SHARED_SIDE { 1 } else { self.bands(MIN_STEP_ROWS).count() }
    }

    /// Its lower triangle, by columns.
    async fn gram(&self, share: WorkShare) -> Result<Bytes> {
        let side = self.side();
        let mut sums = vec![0.0; side * side];
        let tiling = self.bands(MIN_STEP_ROWS);
        let bands = share.tiles(tiling.count());
        for band in bands.clone() {
            task::report("Decomposing", band - bands.start, bands.end - bands.start);
            let rows = Matrix::<f64>::read(&self.0, &tiling.tile(band)).await?;
            let sums = MatMut::from_column_major_slice_mut(&mut sums, side, side);
            let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            matmul(sums, lower, Accum::Add, rows.as_ref().transpose(), full, rows.as_ref(), full, 1.0, Par::Seq);
            task::pace().await;
        }
        Ok(f64::store(&DType::F64, sums).into_bytes())
    }

    fn summed(&self, grams: Vec<Bytes>) -> Mat<f64> {
        let mut sum = Mat::zeros(self.side(), self.side());
        for gram in grams {
            let mut terms = gram.as_chunks().0.iter().map(|bytes| f64::from_le_bytes(*bytes));
            for column in sum.col_iter_mut() {
                column.iter_mut().zip(&mut terms).for_each(|(sum, term)| *sum += term);
            }
        }
        sum
    }

    /// The square factor of a QR factorisation, which has the same singular values.
    async fn triangle(&self) -> Result<Mat<f64>> {
        let mut triangle = Mat::zeros(0, self.side());
        let tiling = self.bands(self.side() as u64);
        for band in 0..tiling.count() {
            task::report("Refining the smallest values", band, tiling.count());
            let rows = Matrix::<f64>::read(&self.0, &tiling.tile(band)).await?;
            if !rows.as_ref().is_all_finite() {
                return Err(not_finite());
            }
            triangle = faer::concat![[triangle], [rows.as_ref()]].qr().thin_R().to_owned();
            task::pace().await;
        }
        Ok(triangle)
    }

    async fn singular_values(&self, grams: Vec<Bytes>) -> Result<Vec<f64>> {
        let gram = self.summed(grams);
        let squares = if gram.is_all_finite() { gram.self_adjoint_eigenvalues(Side::Lower).ok() } else { None };
        drop(gram);
        let is_sound = |squares: &Vec<f64>| {
            squares
                .first()
                .zip(squares.last())
                .is_none_or(|(least, greatest)| least.is_normal() && *least * MAX_GRAM_CONDITION.powi(2) > *greatest)
        };
        match squares.filter(is_sound) {
            Some(squares) => Ok(squares.into_iter().rev().map(f64::sqrt).collect()),
            None => self.triangle().await?.singular_values().map_err(unconverged),
        }
    }
}

impl SingularValues {
    fn stack_shape(&self) -> Region {
        Region::whole(&self.stack.shape()[..self.stack.shape().len() - 2])
    }

    fn matrix(&self, number: u64) -> Result<Tall> {
        let index = self.stack_shape().index_of(number).into_iter().map(|at| Selector::Index(at as i64));
        Ok(Tall::of(&self.stack.slice(&Slice(index.collect()))?))
    }

    /// Workers share its rows. Of a stack of several, they share the matrices.
    fn only_matrix(&self) -> Option<Tall> {
        self.matrix(0).ok().filter(|_| self.stack_shape().cell_count() == 1)
    }

    async fn cells(&self, matrix: &Tall, grams: Vec<Bytes>) -> Result<Cells> {
        Ok(f64::store(&DType::F64, matrix.singular_values(grams).await?.into_iter().step_by(self.repeats).collect()))
    }
}

#[async_trait(?Send)]
impl Computation for SingularValues {
    fn max_shares(&self) -> u64 {
        self.only_matrix().map_or(self.stack_shape().cell_count(), |matrix| matrix.max_shares())
    }

    async fn partial(&self, share: WorkShare) -> Result<Bytes> {
        if let Some(matrix) = self.only_matrix() {
            return matrix.gram(share).await;
        }
        let mut all = Vec::new();
        for number in share.tiles(self.stack_shape().cell_count()) {
            let matrix = self.matrix(number)?;
            all.extend_from_slice(self.cells(&matrix, vec![matrix.gram(WorkShare::WHOLE).await?]).await?.bytes());
        }
        Ok(all.into())
    }

    async fn finish(&self, partials: Vec<Bytes>) -> Result<Cells> {
        match self.only_matrix() {
            Some(matrix) => self.cells(&matrix, partials).await,
            None => Ok(Cells::Packed(partials.concat().into())),
        }
    }
}

fn by_rows(matrix: MatRef<'_, f64>) -> Cells {
    f64::store(&DType::F64, matrix.row_iter().flat_map(|row| row.iter().copied()).collect())
}

#[async_trait(?Send)]
impl Computation for PrincipalAxes {
    fn max_shares(&self) -> u64 {
        Tall::of(&self.centred).max_shares()
    }

    async fn partial(&self, share: WorkShare) -> Result<Bytes> {
        Tall::of(&self.centred).gram(share).await
    }

    async fn finish(&self, partials: Vec<Bytes>) -> Result<Cells> {
        let gram = Tall::of(&self.centred).summed(partials);
        if !gram.is_all_finite() {
            return Err(not_finite());
        }
        let eigen = gram.self_adjoint_eigen(Side::Lower).map_err(unconverged)?;
        let mut axes = eigen.U().reverse_cols().subcols(0, self.count).to_owned();
        if self.centred.shape()[0] < self.centred.shape()[1] {
            // These are weights of the rows, of which the axes are sums.
            let shape = vec![axes.nrows() as u64, self.count as u64];
            let weights = Array::from_bytes(DType::F64, ByteOrder::Little, shape, by_rows(axes.as_ref()).into_bytes())?;
            let sums = product(&self.centred.transposed(&[1, 0]), &weights)?;
            // A sum with no variance is noise, and must still be at right angles to the others.
            axes = Matrix::<f64>::read(&sums, &sums.whole()).await?.as_ref().qr().compute_thin_Q();
        }
        for mut axis in axes.col_iter_mut() {
            // The sign is free. As in scikit-learn, the largest weight is positive.
            let largest =
                axis.as_ref().iter().fold(0.0_f64, |kept, own| if own.abs() > kept.abs() { *own } else { kept });
            axis *= largest.signum();
        }
        Ok(by_rows(axes.as_ref()))
    }
}
