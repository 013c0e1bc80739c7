// Package lists treats short slices as sets that keep their order. It never changes a slice that it is given.
package lists

import "slices"

// Union adds the items that a list lacks.
func Union[T comparable](list []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(slices.Clip(list), item)
		}
	}
	return list
}

// Without leaves out the items that others has.
func Without[T comparable](list, others []T) []T {
	return Where(list, func(item T) bool { return !slices.Contains(others, item) })
}

// Where keeps the wanted items.
func Where[T any](list []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !wanted(item) })
}
