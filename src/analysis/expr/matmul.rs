//! The product of two matrices, or of two stacks of them, a block at a time.

use std::ops::Range;

use async_trait::async_trait;
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use num_complex::Complex64;

use super::promotion::{arithmetic, common, of_mean};
use super::{Number, Operator, refusal};
use crate::model::{Array, Cells, ChunkGrid, DType, Profile, Region, RegionBuilder, Storage, Tiling, broadcast_shape};
use crate::source::Inputs;
use crate::{Result, human, task};

/// Of a block of the result. Reading then costs little beside the arithmetic.
const SIDE: u64 = 512;
/// Of a block of either factor.
const FACTOR_CELLS: u64 = 512 << 10;

/// Both have as many axes as the result.
struct Product {
    factors: [Array; 2],
    dtype: DType,
}

/// Rows of numbers, or columns.
pub(super) struct Matrix<T> {
    numbers: Vec<T>,
    shape: [usize; 2],
    is_by_columns: bool,
}

/// Both have at least two axes.
pub fn product(left: &Array, right: &Array) -> Result<Array> {
    let rank = left.shape().len().max(right.shape().len());
    let factors = [left.with_rank(rank)?, right.with_rank(rank)?];
    let [(left_stack, a), (right_stack, b)] = factors.each_ref().map(|factor| factor.shape().split_at(rank - 2));
    if a[1] != b[0] {
        let [left, right] = [a[1], b[0]].map(human::count);
        return Err(refusal(format!("the left has rows of {left} cells, but the right has columns of {right}")));
    }
    let shape = [broadcast_shape(left_stack, right_stack)?, vec![a[0], b[1]]].concat();
    let dtype = match common(&arithmetic(left.dtype())?, &arithmetic(right.dtype())?) {
        whole @ (DType::Bool | DType::Int(_)) => whole,
        other => of_mean(&other),
    };
    Array::new(dtype.clone(), shape, Product { factors, dtype })
}

impl<T: Number> Matrix<T> {
    /// `region` is one matrix of `array`. It is left in the order in which it is stored.
    pub async fn read(array: &Array, region: &Region) -> Result<Self> {
        let shape = region.shape();
        let rank = shape.len();
        let is_by_columns = array.order().iter().rev().find(|axis| **axis + 2 >= rank) == Some(&(rank - 2));
        let mut axes: Vec<usize> = (0..rank).collect();
        if is_by_columns {
            axes.swap(rank - 2, rank - 1);
        }
        let cells = array.transposed(&axes).read(&region.permuted(&axes)).await?;
        let shape = [shape[rank - 2] as usize, shape[rank - 1] as usize];
        Ok(Self { numbers: T::load(array.dtype(), &cells), shape, is_by_columns })
    }

    fn at(&self, row: usize, column: usize) -> T {
        self.numbers[if self.is_by_columns { column * self.shape[0] + row } else { row * self.shape[1] + column }]
    }
}

impl Matrix<f64> {
    pub fn as_ref(&self) -> MatRef<'_, f64> {
        match self.is_by_columns {
            true => MatRef::from_column_major_slice(&self.numbers, self.shape[0], self.shape[1]),
            false => MatRef::from_row_major_slice(&self.numbers, self.shape[0], self.shape[1]),
        }
    }
}

/// Adds the product of two matrices to the rows of a third.
type AddProduct<T> = fn(&mut [T], &Matrix<T>, &Matrix<T>);

fn add_real_product(sums: &mut [f64], a: &Matrix<f64>, b: &Matrix<f64>) {
    let sums = MatMut::from_row_major_slice_mut(sums, a.shape[0], b.shape[1]);
    matmul(sums, Accum::Add, a.as_ref(), b.as_ref(), 1.0, Par::Seq);
}

fn add_any_product<T: Number>(sums: &mut [T], a: &Matrix<T>, b: &Matrix<T>) {
    for (row, sums) in sums.chunks_mut(b.shape[1]).enumerate() {
        for inner in 0..a.shape[1] {
            let factor = a.at(row, inner);
            for (column, sum) in sums.iter_mut().enumerate() {
                *sum = T::combine(Operator::Add, *sum, T::combine(Operator::Multiply, factor, b.at(inner, column)));
            }
        }
    }
}

impl Product {
    fn rank(&self) -> usize {
        self.factors[0].shape().len()
    }

    fn grid(&self) -> ChunkGrid {
        ChunkGrid::new([vec![1; self.rank() - 2], vec![SIDE, SIDE]].concat())
    }

    /// What `block` of the result takes from one factor, for a stretch of the axis that is summed over.
    fn needed(&self, side: usize, block: &Region, inner: Range<u64>) -> Region {
        let stretched = |(range, length): (&Range<u64>, &u64)| if *length == 1 { 0..1 } else { range.clone() };
        let mut region = Region(block.0.iter().zip(self.factors[side].shape()).map(stretched).collect());
        region.0[self.rank() - 1 - side] = inner;
        region
    }

    async fn block<T: Number>(&self, block: &Region, add_product: AddProduct<T>) -> Result<Cells> {
        let depth = self.factors[0].shape()[self.rank() - 1];
        let step = FACTOR_CELLS / block.shape().into_iter().fold(1, u64::max);
        let mut sums = vec![T::default(); block.cell_count() as usize];
        for start in (0..depth.div_ceil(step)).map(|count| count * step) {
            let [a, b] = [0, 1].map(|side| self.needed(side, block, start..depth.min(start + step)));
            let a = Matrix::read(&self.factors[0], &a).await?;
            let b = Matrix::read(&self.factors[1], &b).await?;
            add_product(&mut sums, &a, &b);
            task::pace().await;
        }
        Ok(T::store(&self.dtype, sums))
    }
}

#[async_trait(?Send)]
impl Storage for Product {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let mut whole = RegionBuilder::blank(&self.dtype, region);
        for block in Tiling::on_grid(region.clone(), self.grid()).into_tiles() {
            let cells = match self.dtype {
                DType::Float(_) => self.block(&block, add_real_product).await?,
                DType::Complex(_) => self.block::<Complex64>(&block, add_any_product).await?,
                _ => self.block::<i128>(&block, add_any_product).await?,
            };
            whole.paste(&block, &cells);
        }
        Ok(whole.finish())
    }

    fn profile(&self) -> Profile {
        Profile { chunks: Some(self.grid()), reads_at_once: 1, ..Profile::of_all(&self.factors) }
    }

    fn inputs(&self) -> Inputs {
        self.factors.iter().map(Array::inputs).collect()
    }
}
