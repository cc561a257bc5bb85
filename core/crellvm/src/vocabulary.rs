//! Crellvm's words for those things of the IR whose names follow no pattern.

use liftlab_ir::{CastOp, FloatKind};

pub(crate) const CASTS: &[(CastOp, &str)] = &[
    (CastOp::Trunc, "TruncInst"),
    (CastOp::ZExt, "ZextInst"),
    (CastOp::SExt, "SextInst"),
    (CastOp::FpTrunc, "FptruncInst"),
    (CastOp::FpExt, "FpextInst"),
    (CastOp::FpToSi, "FptosiInst"),
    (CastOp::SiToFp, "SitofpInst"),
    (CastOp::UiToFp, "UitofpInst"),
    (CastOp::BitCast, "BitCastInst"),
    (CastOp::IntToPtr, "IntToPtrInst"),
    (CastOp::PtrToInt, "PtrToIntInst"),
];

pub(crate) const FLOAT_TYPES: &[(FloatKind, &str)] = &[
    (FloatKind::Half, "HalfType"),
    (FloatKind::Float, "FloatType"),
    (FloatKind::Double, "DoubleType"),
    (FloatKind::Fp128, "FP128Type"),
    (FloatKind::PpcFp128, "PPC_FP128Type"),
    (FloatKind::X86Fp80, "X86_FP80Type"),
];
