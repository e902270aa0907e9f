// SPDX-License-Identifier: GPL-2.0
// A program with no C library, and another linker's layout.
package main

import (
	"fmt"
	"reflect"
	"time"
)

var counter = 42
var table [65536]byte

func main() {
	table[0] = byte(counter)
	fmt.Printf("text=%#x\ndata=%p\nbss=%p\nready\n", reflect.ValueOf(main).Pointer(), &counter, &table[60000])
	time.Sleep(time.Hour)
}
