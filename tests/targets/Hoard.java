// SPDX-License-Identifier: GPL-2.0
import java.util.ArrayList;

public class Hoard {
	public static void main(String[] arguments) throws InterruptedException {
		var kept = new ArrayList<byte[]>();

		for (int left = Integer.parseInt(arguments[0]); left > 0; left--)
			kept.add(new byte[200]);
		System.out.println("ready");
		while (!kept.isEmpty())
			Thread.sleep(Long.MAX_VALUE);
	}
}
