package rest

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/storage"
)

// The protocol's types of a 409 that several operations share.
const (
	alreadyExists = "AlreadyExistsException"
	commitFailed  = "CommitFailedException"
)

// failure is the protocol's ErrorModel.
type failure struct {
	Message string `json:"message"`
	Type    string `json:"type"`
	Code    int    `json:"code"`
}

func (f *failure) Error() string { return f.Message }

func fail(code int, kind, format string, args ...any) *failure {
	return &failure{fmt.Sprintf(format, args...), kind, code}
}

func badRequest(format string, args ...any) *failure {
	return fail(http.StatusBadRequest, "BadRequestException", format, args...)
}

// clientError gives an error in what the client sent a 4xx status.
func clientError(table string, err error) error {
	if _, outdated := errors.AsType[*icemeta.Outdated](err); outdated {
		return fail(http.StatusConflict, commitFailed, "%s: %v", table, err)
	}
	if err == nil || errors.Is(err, storage.ErrUnavailable) {
		return err
	}
	return badRequest("%s: %v", table, err)
}

// failureOf gives 409 only where trying again can help, since clients retry it,
// and 4xx only where nothing was committed, since clients then delete their files.
func failureOf(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	refusal, refused := errors.AsType[*catalog.Refusal](err)
	switch {
	case errors.Is(err, catalog.ErrUnknownOutcome):
		return fail(http.StatusInternalServerError, "CommitStateUnknownException", "%v", err)
	case errors.Is(err, storage.ErrUnavailable):
		return fail(http.StatusServiceUnavailable, "ServiceUnavailableException", "%v", err)
	case errors.Is(err, catalog.ErrUnknownRef):
		return fail(http.StatusNotFound, "NoSuchWarehouseException", "%v", err)
	case refused && refusal.Rule == catalog.Conflict:
		return fail(http.StatusConflict, commitFailed, "%v", err)
	case refused && (refusal.Rule == catalog.Protected || refusal.Rule == catalog.ReadOnly):
		return fail(http.StatusForbidden, "ForbiddenException", "%v", err)
	case refused, errors.Is(err, catalog.ErrBadName):
		return badRequest("%v", err)
	}
	return fail(http.StatusInternalServerError, "InternalServerError", "%v", err)
}
