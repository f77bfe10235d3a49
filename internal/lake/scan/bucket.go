package scan

import (
	"math/big"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/duck/pushdown"
)

// buckets returns what tells whether a zone is in a bucket that one of some values of an expression hashes to.
func (m *sieveMaker) buckets(e pushdown.Expr, values []pushdown.Expr) func(zone) bool {
	field, isField := m.source(e)
	if !isField || slices.ContainsFunc(values, func(value pushdown.Expr) bool { return hashed(value) == nil || value.Type.Scale != e.Type.Scale }) {
		return func(zone) bool { return true }
	}
	var known sync.Map
	bucketsBy := func(transform iceberg.BucketTransform) []*point {
		if points, ok := known.Load(transform); ok {
			return points.([]*point)
		}
		points := make([]*point, len(values))
		for i, value := range values {
			bucket := transform.Apply(iceberg.Optional[iceberg.Literal]{Val: hashed(value), Valid: true})
			points[i] = pointOf(bucket.Val.Any(), contract.Of(contract.Int32))
		}
		slices.SortFunc(points, (*point).compare)
		known.Store(transform, points)
		return points
	}
	return func(z zone) bool {
		for i, transform := range z.transformsOf(field) {
			bucket, isBucket := transform.(iceberg.BucketTransform)
			if isBucket && bucket.NumBuckets > 0 && !z.partition(i, iceberg.Int32Type{}).holdsAny(bucketsBy(bucket)) {
				return false
			}
		}
		return true
	}
}

// hashed returns a literal that has a constant's hash, or nil. Iceberg hashes dates and times as whole numbers, and a UUID as bytes.
func hashed(constant pushdown.Expr) iceberg.Literal {
	switch value := constant.Value.(type) {
	case int64:
		if kind := constant.Type.Kind; kind == contract.TimestampNano || kind == contract.TimestampNanoUTC {
			return iceberg.NewLiteral(iceberg.TimestampNano(value))
		}
		return iceberg.NewLiteral(value)
	case string:
		return iceberg.NewLiteral(value)
	case []byte:
		return iceberg.NewLiteral(value)
	case *big.Int:
		return iceberg.NewLiteral(iceberg.Decimal{Val: decimal128.FromBigInt(value), Scale: constant.Type.Scale})
	}
	return nil
}
