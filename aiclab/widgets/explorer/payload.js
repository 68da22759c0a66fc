// Decodes the output of payload.py, and looks up a model's statistics by its mask.

const TYPED_ARRAYS = {
  f8: Float64Array,
  f4: Float32Array,
  u2: Uint16Array,
  i2: Int16Array,
  u1: Uint8Array,
  i1: Int8Array,
};

// The inverse of `pack_arrays` in payload.py.
async function unpackArrays(packedArrays, layout) {
  const stream = new Blob([packedArrays]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const arrays = {};
  let offset = 0;
  for (const [name, dtype, length] of layout) {
    arrays[name] = new TYPED_ARRAYS[dtype](length);
    const bytes = new Uint8Array(arrays[name].buffer);
    const itemSize = arrays[name].BYTES_PER_ELEMENT;
    for (let plane = 0; plane < itemSize; plane++) {
      for (let i = plane; i < bytes.length; i += itemSize) bytes[i] = planes[offset++];
    }
  }
  return arrays;
}

const formatterCache = {};
function formatNumber(value, digits = 2, signed = false) {
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "–";
  formatterCache[[digits, signed]] ??= new Intl.NumberFormat("en", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    signDisplay: signed ? "exceptZero" : "negative",
  });
  return formatterCache[[digits, signed]].format(value).replace("-", "−");
}

function decodeModel(metadata, arrays, mask, criterion) {
  const ranking = metadata.criteria[criterion];
  const problem = metadata.problemMessages[arrays[`${criterion} problem`][mask]];
  const [minus2Loglik, df] = [arrays.minus_2_loglik[mask], arrays.df[mask]];
  const penalty = ranking.penalties[df] ?? Infinity;
  const score = problem ? NaN : minus2Loglik + penalty;
  const hasTerm = (term) => (mask & term.bit) === term.bit;
  return {
    mask,
    criterion,
    ranking,
    problem,
    minus2Loglik,
    df,
    penalty,
    score,
    delta: score - ranking.minScore,
    rank: arrays[`${criterion} rank`][mask] + 1,
    weight: arrays[`${criterion} weight`][mask] / 1000,
    r2: arrays.r2?.[mask] / 1e4,
    adjustedR2: arrays.adj_r2?.[mask] / 1e4,
    termLabels: metadata.terms.filter(hasTerm).map((term) => term.label),
    hasTerm,
    residualLimit: arrays["residual limit"][mask],
    getFittedPositions() {
      const { observed, maxPosition } = metadata.data;
      return observed.map((_, row) => arrays[`fitted ${row}`][mask] / maxPosition);
    },
    formatCoefficient(column) {
      const significand = arrays[`significand ${column}`][mask];
      const exponent = arrays[`exponent ${column}`][mask];
      if (exponent === metadata.missingExponent) {
        return ["−∞", "not estimated", "∞"][significand + 1];
      }
      if (exponent < -9 || exponent > 3) {
        return `${formatNumber(significand / 1000, 3)}e${exponent + 3}`;
      }
      return formatNumber(significand * 10 ** exponent, Math.max(0, -exponent));
    },
  };
}
